package dev.weir.flink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.KeyColumn;
import dev.weir.KeyType;
import dev.weir.Schema;
import dev.weir.join.JoinType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.typeinfo.Types;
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
  private static final Path ROOT = Path.of(System.getProperty("weir.root"));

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
    String script = examples("sql").get(0).replace("s3://shop/products", path);
    List<String> statements = List.of(script.strip().split(";\\s*"));
    statements.subList(0, statements.size() - 1).forEach(sql::executeSql);

    assertJoined(
        sql.toDataStream(sql.sqlQuery(statements.get(statements.size() - 1)))
            .map(row -> row.getField(0) + "," + (row.getField(1) == null ? "" : row.getField(1))),
        cluster);
  }

  @Test
  void pageHasTheJavaExamplesThatRunHere() throws IOException {
    Path source = ROOT.resolve("tools/flink/src/test/java/dev/weir/flink/ManualTest.java");
    assertThat(examples("java"))
        .isEqualTo(
            between("// Example:\n", " *// End\\.", source).stream()
                .map(code -> code.indent(-4))
                .toList())
        .hasSize(2);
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

  private static List<String> examples(String language) throws IOException {
    return between("```" + language + "\n", "```", ROOT.resolve("docs/flink.md"));
  }

  private static List<String> between(String start, String end, Path file) throws IOException {
    return Pattern.compile(start + "(.*?)" + end, Pattern.DOTALL)
        .matcher(Files.readString(file))
        .results()
        .map(match -> match.group(1))
        .toList();
  }
}
