package dev.weir.flink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.KeyColumn;
import dev.weir.KeyType;
import dev.weir.Schema;
import dev.weir.join.JoinType;
import dev.weir.manual.Page;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Runs the examples of docs/flink.md. */
@Timeout(60)
@ExtendWith(Cluster.Shared.class)
class ManualTest {
  /** The first builds and installs the jar, and is not run. */
  private static final List<String> BLOCKS =
      Page.read("docs/flink.md").blocksOfKinds("sh", "yaml", "java", "sql", "java");

  @TempDir static Path directory;
  private static String path;

  public record Product(long id, String name) {}

  public record Order(long id, long productId) {}

  @BeforeAll
  static void build(Cluster cluster) throws Exception {
    path = directory.resolve("products").toString();
    StreamExecutionEnvironment env = Cluster.job(1, Map.of());
    DataStream<Product> products = env.fromSequence(0, 104).map(id -> new Product(id, "p" + id));
    // Example:
    env.setRuntimeMode(RuntimeExecutionMode.BATCH);
    Schema schema = Schema.of(List.of("id", "name"), new KeyColumn("id", KeyType.INT));
    ShardedTable.into(path, schema, 4)
        .load(products, (product, row) -> row.add(product.id()).add(product.name()));
    // End.
    cluster.run(env);
  }

  @Test
  void dataStreamExampleJoins(Cluster cluster) throws Exception {
    StreamExecutionEnvironment env = Cluster.job(2, Map.of());
    DataStream<Order> orders = env.fromSequence(1, 10).map(id -> new Order(id, 100 + id));
    // Example:
    DataStream<String> lines =
        WeirJoin.against(path)
            .type(JoinType.LEFT)
            .ordered(false)
            .memoryBytes(256 << 20)
            .join(
                orders,
                (order, key) -> key.add(order.productId()),
                (order, product) ->
                    order.id() + "," + (product == null ? "" : product.text("name")),
                Types.STRING)
            .uid("products");
    // End.
    assertJoined(lines, cluster);
  }

  @Test
  void sqlExampleJoins(Cluster cluster) throws Exception {
    StreamTableEnvironment sql = StreamTableEnvironment.create(Cluster.job(2, Map.of()));
    String script = BLOCKS.get(3).replace("s3://shop/products", path);
    List<String> statements = List.of(script.strip().split(";\\s*"));
    statements.subList(0, statements.size() - 1).forEach(sql::executeSql);

    assertJoined(
        sql.toDataStream(sql.sqlQuery(statements.get(statements.size() - 1)))
            .map(row -> row.getField(0) + "," + (row.getField(1) == null ? "" : row.getField(1))),
        cluster);
  }

  @Test
  void configurationHasFlinksOwnKeysAndRoomForTheExamplesJoins() throws IOException {
    Files.writeString(directory.resolve("config.yaml"), BLOCKS.get(1));
    Configuration settings = GlobalConfiguration.loadConfiguration(directory.toString());
    assertThat(settings.keySet())
        .containsExactlyInAnyOrder(
            TaskManagerOptions.NUM_TASK_SLOTS.key(),
            TaskManagerOptions.TASK_OFF_HEAP_MEMORY.key(),
            TaskManagerOptions.TOTAL_PROCESS_MEMORY.key(),
            CheckpointingOptions.CHECKPOINTING_INTERVAL.key(),
            CheckpointingOptions.CHECKPOINTS_DIRECTORY.key());
    assertThat(settings.get(TaskManagerOptions.TASK_OFF_HEAP_MEMORY).getMebiBytes())
        .isEqualTo(settings.get(TaskManagerOptions.NUM_TASK_SLOTS) * 256);
  }

  @Test
  void pageHasTheJavaExamplesThatRunHere() throws IOException {
    Path source = Page.ROOT.resolve("tools/flink/src/test/java/dev/weir/flink/ManualTest.java");
    assertThat(
            Pattern.compile("(?s)// Example:\n(.*?) *// End\\.")
                .matcher(Files.readString(source))
                .results()
                .map(match -> match.group(1).indent(-4)))
        .containsExactly(BLOCKS.get(2), BLOCKS.get(4));
  }

  private static void assertJoined(DataStream<String> lines, Cluster cluster) throws Exception {
    Path out = Files.createTempDirectory(directory, "out");
    Ledger.write(lines, out);
    cluster.run(lines.getExecutionEnvironment());

    assertThat(Ledger.read(out))
        .containsExactlyInAnyOrderElementsOf(
            LongStream.rangeClosed(1, 10)
                .mapToObj(id -> id + "," + (id <= 4 ? "p" + (100 + id) : ""))
                .toList());
  }
}
