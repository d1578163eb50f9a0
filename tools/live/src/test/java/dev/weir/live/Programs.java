package dev.weir.live;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weir.kafka.Ports;
import java.io.File;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Finds, reaches and ends the programs that tests run beside them. */
public final class Programs {
  public static final boolean ROOT = System.getProperty("user.name").equals("root");

  private Programs() {}

  /** The first that exists. With none the test is skipped, or fails in CI. */
  public static Path installed(String name, Stream<Path> places) {
    Path found = places.filter(Files::exists).findFirst().orElse(null);
    String missing = name + " is not installed; .ci/run installs it";
    assertThat(found == null && "true".equals(System.getenv("CI"))).as(missing).isFalse();
    if (found == null) {
      System.err.println("Skipped: " + missing);
    }
    assumeTrue(found != null, missing);
    return found;
  }

  static Path onPath(String name) {
    return installed(
        name,
        Stream.of(System.getenv("PATH").split(File.pathSeparator)).map(in -> Path.of(in, name)));
  }

  public static URI freeAddress() throws IOException {
    return URI.create("http://127.0.0.1:" + Ports.free());
  }

  public static HttpResponse<String> send(String method, URI to, String json)
      throws IOException, InterruptedException {
    return Board.HTTP.send(
        HttpRequest.newBuilder(to)
            .header("Content-Type", "application/json")
            .method(method, HttpRequest.BodyPublishers.ofString(json))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }

  /** Starts a server, and returns once {@code ready} gives status 200. */
  public static Process serve(ProcessBuilder command, Path log, URI ready) throws Exception {
    Process process = command.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> end(process)));
    while (!answers(ready)) {
      assertThat(process.isAlive()).as(Files.readString(log)).isTrue();
      Thread.sleep(100);
    }
    return process;
  }

  private static boolean answers(URI address) throws IOException, InterruptedException {
    try {
      return send("GET", address, "").statusCode() == 200;
    } catch (ConnectException notYet) {
      return false;
    }
  }

  public static void end(Process process) {
    if (process.isAlive()) {
      List<ProcessHandle> children = process.descendants().toList();
      process.destroyForcibly().onExit().join();
      children.forEach(ProcessHandle::destroyForcibly);
    }
  }
}
