package dev.weir.kafka;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Finds loopback ports for a server that takes seconds to bind them. They lie below those that the
 * system hands out, which any connection might take meanwhile.
 */
public final class Ports {
  private static final AtomicInteger next =
      new AtomicInteger(ThreadLocalRandom.current().nextInt(10_000, 32_000));

  private Ports() {}

  public static int free() throws IOException {
    while (true) {
      try (ServerSocket socket =
          new ServerSocket(next.getAndIncrement(), 1, InetAddress.getLoopbackAddress())) {
        return socket.getLocalPort();
      } catch (BindException taken) {
        // The next may be free.
      }
    }
  }
}
