package dev.weir.live.internal.index;

import dev.weir.live.Programs;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** One node of conda-forge's OpenSearch, on loopback. */
final class OpenSearch {
  private static final String SETTINGS =
      """
      discovery.type: single-node
      network.host: 127.0.0.1
      http.port: %d
      transport.port: 0
      cluster.routing.allocation.disk.threshold_enabled: false
      """;

  private static final String JVM_OPTIONS =
      """
      -Xmx512m
      -XX:+UseSerialGC
      -XX:TieredStopAtLevel=1
      -Djava.io.tmpdir=${OPENSEARCH_TMPDIR}
      -javaagent:agent/opensearch-agent.jar
      """;

  final URI address = Programs.freeAddress();
  private final Process process;

  /** It gets a home of its own, with the one module that it needs, as that starts far sooner. */
  OpenSearch(Path home) throws Exception {
    Path prefix =
        Programs.installed(
                "OpenSearch",
                Stream.of("/opt/weir", System.getProperty("user.home") + "/.cache/weir")
                    .map(place -> Path.of(place, "opensearch/bin/opensearch")))
            .getParent()
            .getParent();
    for (String name : List.of("", "config", "modules", "plugins", "logs", "tmp")) {
      Files.setPosixFilePermissions(
          Files.createDirectories(home.resolve(name)),
          PosixFilePermissions.fromString("rwxrwxrwx"));
    }
    for (String name :
        List.of("bin", "lib", "agent", "modules/transport-netty4", "config/log4j2.properties")) {
      Files.createSymbolicLink(
          home.resolve(name), prefix.resolve("libexec/opensearch").resolve(name));
    }
    Files.writeString(home.resolve("config/opensearch.yml"), SETTINGS.formatted(address.getPort()));
    Files.writeString(home.resolve("config/jvm.options"), JVM_OPTIONS);
    List<String> command = new ArrayList<>();
    if (Programs.ROOT) {
      // OpenSearch refuses to run as root.
      command.addAll(List.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"));
    }
    command.add(home.resolve("bin/opensearch").toString());
    ProcessBuilder node = new ProcessBuilder(command).directory(home.toFile());
    node.environment().put("OPENSEARCH_HOME", home.toString());
    node.environment().put("OPENSEARCH_TMPDIR", home.resolve("tmp").toString());
    node.environment().put("OPENSEARCH_JAVA_HOME", prefix.resolve("lib/jvm").toString());
    process =
        Programs.serve(
            node,
            home.resolve("output"),
            address.resolve("/_cluster/health?wait_for_status=green"));
  }

  void stop() {
    Programs.end(process);
  }
}
