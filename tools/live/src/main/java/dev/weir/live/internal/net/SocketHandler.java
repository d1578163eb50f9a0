package dev.weir.live.internal.net;

import dev.weir.live.internal.hub.Hub;
import dev.weir.live.internal.hub.Session;
import dev.weir.live.internal.hub.Wire;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.TooLongFrameException;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.websocketx.BinaryWebSocketFrame;
import io.netty.handler.codec.http.websocketx.CloseWebSocketFrame;
import io.netty.handler.codec.http.websocketx.PingWebSocketFrame;
import io.netty.handler.codec.http.websocketx.PongWebSocketFrame;
import io.netty.handler.codec.http.websocketx.TextWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketCloseStatus;
import io.netty.handler.codec.http.websocketx.WebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketFrameAggregator;
import io.netty.handler.codec.http.websocketx.WebSocketServerHandshaker;
import io.netty.handler.codec.http.websocketx.WebSocketServerHandshakerFactory;
import io.netty.handler.timeout.IdleStateEvent;

/** A WebSocket, as a session's wire. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel.
final class SocketHandler extends SimpleChannelInboundHandler<WebSocketFrame> implements Wire {
  private static final int MAX_MESSAGE_BYTES = 64 << 10;

  private final Channel channel;
  private final Session session;

  private SocketHandler(Channel channel, Hub hub) {
    this.channel = channel;
    session = hub.join(this);
  }

  /** Replaces the handler of {@code context}. */
  static void upgrade(ChannelHandlerContext context, FullHttpRequest request, Hub hub) {
    Channel channel = context.channel();
    WebSocketServerHandshaker handshaker =
        new WebSocketServerHandshakerFactory("/live", "weir", false, MAX_MESSAGE_BYTES)
            .newHandshaker(request);
    if (handshaker == null) {
      WebSocketServerHandshakerFactory.sendUnsupportedVersionResponse(channel);
      return;
    }
    handshaker.handshake(channel, request);
    channel
        .pipeline()
        .addLast(new WebSocketFrameAggregator(MAX_MESSAGE_BYTES), new SocketHandler(channel, hub));
    channel.pipeline().remove(context.handler());
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, WebSocketFrame frame) {
    if (frame instanceof TextWebSocketFrame) {
      session.receive(ByteBufUtil.getBytes(frame.content()));
    } else if (frame instanceof PingWebSocketFrame && channel.isWritable()) {
      context.writeAndFlush(new PongWebSocketFrame(frame.content().retain()));
    } else if (frame instanceof CloseWebSocketFrame) {
      close(WebSocketCloseStatus.NORMAL_CLOSURE);
    } else if (frame instanceof BinaryWebSocketFrame) {
      close(WebSocketCloseStatus.INVALID_MESSAGE_TYPE);
    }
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    if (channel.isWritable()) {
      // Not at once, as this may be called from within the session's own flush.
      execute(session::pump);
    }
  }

  /** Progress is sent every few seconds, so a client that is idle has stopped reading. */
  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof IdleStateEvent && !channel.isWritable()) {
      channel.close();
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    session.close();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    close(
        cause instanceof TooLongFrameException
            ? WebSocketCloseStatus.MESSAGE_TOO_BIG
            : WebSocketCloseStatus.PROTOCOL_ERROR);
  }

  @Override
  public void execute(Runnable task) {
    channel.eventLoop().execute(task);
  }

  @Override
  public boolean isWritable() {
    return channel.isWritable();
  }

  @Override
  public void write(byte[] head, byte[] body) {
    ByteBuf message = channel.alloc().ioBuffer(head.length + body.length);
    channel.write(new TextWebSocketFrame(message.writeBytes(head).writeBytes(body)));
  }

  @Override
  public void flush() {
    channel.flush();
  }

  @Override
  public void close() {
    close(WebSocketCloseStatus.POLICY_VIOLATION);
  }

  private void close(WebSocketCloseStatus status) {
    channel.writeAndFlush(new CloseWebSocketFrame(status));
    channel.close();
  }
}
