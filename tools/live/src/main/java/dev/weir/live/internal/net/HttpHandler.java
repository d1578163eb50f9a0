package dev.weir.live.internal.net;

import dev.weir.live.internal.Service;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.timeout.IdleStateEvent;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One connection's requests, answered in order, until it becomes a WebSocket. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel.
final class HttpHandler extends SimpleChannelInboundHandler<FullHttpRequest> {
  private static final int MAX_UNANSWERED = 256;

  private final Service service;
  private final Guard guard;
  private final Routes routes;
  private final Deque<CompletableFuture<FullHttpResponse>> answers = new ArrayDeque<>();

  HttpHandler(Service service, Guard guard) {
    this.service = service;
    this.guard = guard;
    routes = new Routes(service, guard);
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
    if (answers.size() == MAX_UNANSWERED) {
      context.close();
      return;
    }
    String refusal = guard.refusal(request.headers());
    String path = request.uri().split("\\?", 2)[0];
    CompletableFuture<FullHttpResponse> answer;
    if (request.decoderResult().isFailure()) {
      answer =
          last(HttpResponseStatus.BAD_REQUEST, "this is not HTTP, or its headers are too long");
    } else if (refusal != null) {
      answer = last(HttpResponseStatus.FORBIDDEN, refusal);
    } else if (path.equals("/live")
        && request.headers().contains(HttpHeaderNames.UPGRADE)
        && guard.isAuthorized(request.headers())
        && answers.isEmpty()) {
      SocketHandler.upgrade(context, request, service.hub());
      return;
    } else {
      String origin = request.headers().get(HttpHeaderNames.ORIGIN);
      boolean keepAlive = HttpUtil.isKeepAlive(request);
      answer =
          routes.answer(request, path).thenApply(response -> finish(response, origin, keepAlive));
    }
    answers.add(answer);
    answer.thenRunAsync(() -> send(context), context.executor());
  }

  private static CompletableFuture<FullHttpResponse> last(HttpResponseStatus status, String why) {
    return CompletableFuture.completedFuture(finish(Routes.error(status, why), null, false));
  }

  private static FullHttpResponse finish(
      FullHttpResponse response, @Nullable String allowedOrigin, boolean keepAlive) {
    if (allowedOrigin != null) {
      response.headers().set(HttpHeaderNames.ACCESS_CONTROL_ALLOW_ORIGIN, allowedOrigin);
    }
    HttpUtil.setKeepAlive(response, keepAlive);
    return response;
  }

  private void send(ChannelHandlerContext context) {
    while (context.channel().isWritable() && !answers.isEmpty() && answers.element().isDone()) {
      FullHttpResponse response = answers.remove().join();
      boolean keepAlive = HttpUtil.isKeepAlive(response);
      ChannelFuture written = context.write(response);
      if (!keepAlive) {
        written.addListener(ChannelFutureListener.CLOSE);
      }
    }
    context.flush();
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    context.executor().execute(() -> send(context));
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof IdleStateEvent) {
      context.close();
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    context.close();
  }
}
