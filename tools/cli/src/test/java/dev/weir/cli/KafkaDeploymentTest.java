package dev.weir.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.kafka.Broker;
import dev.weir.manual.Page;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs the deployment of docs/kafka.md, as it stands there, over TLS and SASL. */
@Timeout(40)
class KafkaDeploymentTest {
  private static final List<String> BLOCKS =
      Page.read("docs/kafka.md").blocksOfKinds("sh", "properties", "json", "json", "json");

  private final Broker broker = Broker.shared();
  private Cli cli;
  private String properties;
  private String service;

  @BeforeEach
  void followThePage(@TempDir Path directory) throws IOException {
    cli = new Cli(directory);
    Path certificate = cli.write("ca.pem", broker.certificate());
    properties = BLOCKS.get(1).replace("ca.pem", certificate.toString());
    Files.copy(Cli.ROOT.resolve("examples/products.csv"), cli.path("products.csv"));
    List<String> commands =
        BLOCKS
            .get(0)
            .replace("\\\n", "")
            .replaceAll("bin/weir |examples/", "")
            .replaceAll("\\w+\\.(csv|weir|properties)", "@$0")
            .replace("broker:9093", broker.secureAddress())
            .replaceFirst("--metrics-port \\d+", "--metrics-port 0 --until-end")
            .lines()
            .toList();
    assertThat(commands).hasSize(2);
    cli.run(commands.get(0)).ok();
    service = commands.get(1);
  }

  private Cli.Result runWith(String clientProperties) throws IOException {
    cli.write("client.properties", clientProperties);
    return cli.run(service);
  }

  @Test
  void serviceGivesTheMessagesThatThePageShows() throws Exception {
    for (String topic : List.of("products", "orders", "enriched", "rejected")) {
      broker.create(topic, 1, Map.of());
    }
    List<List<String>> messages = BLOCKS.stream().skip(2).map(all -> all.lines().toList()).toList();
    broker.send("products", messages.get(0));
    broker.send("orders", messages.get(1));
    runWith(properties.replace("PASSWORD", Broker.PASSWORD)).ok();
    assertThat(broker.values("enriched")).containsExactlyInAnyOrderElementsOf(messages.get(2));
    assertThat(broker.values("rejected")).singleElement().asString().contains("'4x'");
  }

  @Test
  void badCredentialsAreNamedAndNeverShown() throws IOException {
    assertThat(runWith(properties.replace("PASSWORD", "hunter2")).failed(1))
        .contains("Authentication failed")
        .doesNotContain("hunter2");
    assertThat(runWith(properties.replace("\"PASSWORD\"", "open hunter2")).failed(2))
        .contains("***")
        .doesNotContain("hunter2");
    assertThat(runWith(properties.replaceAll("ssl.truststore.*", "")).failed(1))
        .contains("certification path");
  }
}
