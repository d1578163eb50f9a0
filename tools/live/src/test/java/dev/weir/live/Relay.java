package dev.weir.live;

import dev.weir.internal.Threads;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.agrona.CloseHelper;

/** Passes connections on to a server on loopback, and cuts them at any byte. */
final class Relay implements AutoCloseable {
  private final ServerSocket listening = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final AtomicLong bytesLeft = new AtomicLong(Long.MAX_VALUE);

  Relay(URI server) throws IOException {
    Threads.start(
        "relay",
        () -> {
          try {
            while (true) {
              Socket client = listening.accept();
              Socket upstream = new Socket(InetAddress.getLoopbackAddress(), server.getPort());
              sockets.addAll(List.of(client, upstream));
              copy(client, upstream, new AtomicLong(Long.MAX_VALUE));
              copy(upstream, client, bytesLeft);
            }
          } catch (IOException closed) {
            // The test is over.
          }
        });
  }

  URI uri() {
    return URI.create("http://localhost:" + listening.getLocalPort());
  }

  /** The client gets so many more bytes, and then loses its connection. */
  void cutAfter(long bytes) {
    bytesLeft.set(bytes);
  }

  private static void copy(Socket from, Socket to, AtomicLong left) {
    Threads.start(
        "relay",
        () -> {
          byte[] buffer = new byte[8192];
          try (from;
              to) {
            to.setTcpNoDelay(true);
            for (int read; (read = from.getInputStream().read(buffer)) > 0; ) {
              long allowed = left.getAndAdd(-read);
              to.getOutputStream().write(buffer, 0, (int) Math.max(0, Math.min(read, allowed)));
              if (allowed < read) {
                left.set(Long.MAX_VALUE);
                return;
              }
            }
          } catch (IOException cut) {
            // The other direction has ended.
          }
        });
  }

  @Override
  public void close() throws IOException {
    listening.close();
    CloseHelper.closeAll(sockets);
  }
}
