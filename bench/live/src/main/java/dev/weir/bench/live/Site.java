package dev.weir.bench.live;

import dev.weir.bench.workload.CommonOptions;
import dev.weir.live.LiveServer;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.agrona.IoUtil;

/** A server's directory: its query file, its table and its state. */
final class Site {
  private static final String WEIR = CommonOptions.ROOT.resolve("bin/weir").toString();

  private static final String QUERIES =
      """
      {%s"tables": {"tasks": {%s"path": "data/tasks.weir", "key": "id", "writable": true,
         "columns": {"id": "int", "project": "text", "person": "text",
                     "start": "timestamp", "end": "timestamp", "title": "text"}}},
       "state": "data/state",
       "queries": {"vpInterval": {"table": "tasks", "index": "%s",
         "params": {"project": "text", "start": "timestamp", "end": "timestamp"},
         "where": {"and": [{"column": "project", "eq": "$project"},
                           {"columns": ["start", "end"], "overlaps": ["$start", "$end"]}]}}}}
      """;

  final String index;
  private final Path data;
  private final Path logged;
  private final Path direct;
  private final List<String> notices = new CopyOnWriteArrayList<>();

  /** {@code url} is that of the index's server, or empty. */
  Site(Path directory, String log, String index, String url) throws IOException {
    this.index = index;
    data = Files.createDirectories(directory.resolve("data"));
    String server = url.isEmpty() ? "" : "\"" + index + "\": \"" + url + "\",";
    logged = directory.resolve("logged.json");
    direct = directory.resolve("direct.json");
    Files.writeString(logged, QUERIES.formatted(server, "\"log\": \"" + log + "\",", index));
    Files.writeString(direct, QUERIES.formatted(server, "", index));
  }

  /** So that the next start replays the whole log. */
  void erase() throws IOException {
    IoUtil.delete(data.toFile(), false);
    Files.createDirectory(data);
  }

  /** In this JVM. Writes go through the log, or else straight to the table. */
  LiveServer start(boolean withLog) throws IOException {
    return LiveServer.of(withLog ? logged : direct)
        .address(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
        .onNotice(notices::add)
        .start();
  }

  /** An index that has failed is replaced by a scan, which must not be measured in its name. */
  void checkNothingFailed() {
    if (!notices.isEmpty()) {
      throw new IllegalStateException(index + ": " + notices);
    }
  }

  /** Until a server in this JVM listens. */
  @SuppressWarnings("try")
  double startSeconds() throws IOException {
    long began = System.nanoTime();
    try (LiveServer server = start(true)) {
      return (System.nanoTime() - began) / 1e9;
    }
  }

  /** Until a new process of {@code weir serve} listens. */
  double processSeconds() throws IOException {
    long began = System.nanoTime();
    Process process = new ProcessBuilder(WEIR, "serve", logged.toString(), "--port", "0").start();
    try (BufferedReader errors = process.errorReader(StandardCharsets.UTF_8)) {
      String line = String.valueOf(errors.readLine());
      if (!line.startsWith("weir: serving")) {
        throw new IOException(index + ": " + line);
      }
      return (System.nanoTime() - began) / 1e9;
    } finally {
      process.destroy();
      process.onExit().join();
    }
  }

  /** The launcher builds and prepares at its first run. */
  static void warmLauncher() throws IOException {
    new ProcessBuilder(WEIR, "serve", "--help")
        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
        .redirectError(ProcessBuilder.Redirect.INHERIT)
        .start()
        .onExit()
        .join();
  }
}
