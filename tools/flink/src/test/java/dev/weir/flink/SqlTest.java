package dev.weir.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.KeyColumn;
import dev.weir.KeyType;
import dev.weir.Schema;
import dev.weir.engine.TableLoader;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(90)
@ExtendWith(Cluster.Shared.class)
class SqlTest {
  private static final Schema SCHEMA =
      Schema.of(
          List.of("region", "id", "name", "price", "since", "unused"),
          new KeyColumn("region", KeyType.TEXT),
          new KeyColumn("id", KeyType.INT));
  private static final List<String> ROWS =
      List.of(
          "eu,1,kettle,9.50,2026-01-02,x",
          "eu,2,pan,12,2026-01-03,x",
          "eu,2,pot,,2026-01-04,x",
          "us,1,toaster,20.25,2026-01-02,x");

  /** Declared in another order than the key's and the table's, and without one column. */
  private static final String COLUMNS =
      "since DATE, id BIGINT, price DECIMAL(6,2), name STRING, region STRING";

  @TempDir static Path tables;
  @TempDir Path directory;
  private StreamExecutionEnvironment job;
  private StreamTableEnvironment sql;

  @BeforeAll
  static void load(Cluster cluster) throws Exception {
    try (TableLoader loader = TableLoader.into(tables.resolve("ordinary"), SCHEMA).start()) {
      for (String row : ROWS) {
        loader.add(row.split(",", -1));
      }
      loader.commit();
    }
    StreamExecutionEnvironment build = Cluster.job(1, Map.of("execution.runtime-mode", "BATCH"));
    for (int columns = 1; columns <= 2; columns++) {
      ShardedTable.into(tables.resolve("by" + columns).toString(), SCHEMA, 2)
          .shardBy(List.of("region", "id").subList(0, columns).toArray(String[]::new))
          .load(
              build.fromData(ROWS), (line, row) -> List.of(line.split(",", -1)).forEach(row::add));
    }
    cluster.run(build);
  }

  @BeforeEach
  void declareOrders() {
    job = Cluster.job(2, Map.of("pipeline.object-reuse", "true"));
    sql = StreamTableEnvironment.create(job);
    sql.createTemporaryView(
        "orders",
        job.fromData(
            Types.ROW_NAMED(
                new String[] {"n", "region", "id", "name"},
                Types.STRING,
                Types.STRING,
                Types.LONG,
                Types.STRING),
            Row.of("a", "eu", 1L, "kettle"),
            Row.of("b", "eu", 2L, "pot"),
            Row.of("c", "us", 2L, "2"),
            Row.of("d", null, 1L, null),
            Row.of("e", "us", null, "toaster")),
        org.apache.flink.table.api.Schema.newBuilder()
            .columnByExpression("t", "PROCTIME()")
            .build());
  }

  @ParameterizedTest
  @ValueSource(strings = {"ordinary", "by1"})
  void keysMayBePartialReorderedConstantOrNull(String table, Cluster cluster) throws Exception {
    declare("products", table, COLUMNS);
    declare("texts", table, "region STRING, id STRING, name STRING");
    String retried =
        "'retry-predicate'='lookup_miss', 'retry-strategy'='fixed_delay', 'fixed-delay'='1ms',"
            + " 'max-attempts'='2',";
    String oneByOne = "'async'='false',";
    Map<String, String> expected =
        Map.of(
            query("", "p.name, p.price, p.since", "", "p.id = o.id AND p.region = o.region"),
            "a,kettle,9.50,2026-01-02 b,pan,12.00,2026-01-03 b,pot,null,2026-01-04",
            query(oneByOne, "p.name", "LEFT", "p.region = o.region AND p.id = o.id"),
            "a,kettle b,pan b,pot c,null d,null e,null",
            query(retried, "p.id", "LEFT", "p.region = o.region"),
            "a,1 a,2 a,2 b,1 b,2 b,2 c,1 d,null e,1",
            query("", "p.name", "", "p.region = 'us' AND p.id = o.id"),
            "a,toaster d,toaster",
            query("", "p.name", "", "p.id = 1 AND p.region = o.region"),
            "a,kettle b,kettle c,toaster e,toaster",
            query("", "p.id", "LEFT", "p.region = o.region AND p.name = o.name"),
            "a,1 b,2 c,null d,null e,1",
            query("", "p.name", "", "p.region = o.region AND p.price = 12"),
            "a,pan b,pan",
            query("", "p.name", "", "p.region = o.region AND p.since = DATE '2026-01-04'"),
            "a,pot b,pot",
            query("", "p.name", "LEFT", "p.region = o.region AND p.id = o.id AND p.price > 10"),
            "a,null b,pan c,null d,null e,null",
            query("", "p.name", "", "p.region = 'eu' AND p.id = o.name")
                .replace("products", "texts"),
            "c,pan c,pot");
    List<String> queries = List.copyOf(expected.keySet());
    for (int i = 0; i < queries.size(); i++) {
      write(queries.get(i), directory.resolve("out" + i));
    }
    cluster.run(job);

    SoftAssertions all = new SoftAssertions();
    for (int i = 0; i < queries.size(); i++) {
      all.assertThat(String.join(" ", Ledger.read(directory.resolve("out" + i))))
          .as(queries.get(i))
          .isEqualTo(expected.get(queries.get(i)));
    }
    all.assertAll();
  }

  @Test
  void unfitJoinIsRefusedWhenItIsPlanned() {
    assertRefused("ordinary", COLUMNS, "p.id = o.id", "needs an equality on [region];");
    assertRefused("by2", COLUMNS, "p.region = o.region", "[region, id], by which it is sharded");
    assertRefused(
        "ordinary",
        "region BIGINT, name STRING",
        "p.region = o.id",
        "key column region is of type text and cannot be looked up as BIGINT");
    assertRefused("ordinary", COLUMNS + ", size INT", "p.id = o.id", "no column 'size' among");
    assertRefused("ordinary", "id BIGINT, name ARRAY<INT>", "p.id = o.id", "declare it as STRING");
    assertRefused("missing", COLUMNS, "p.id = o.id", tables.resolve("missing").toString());
  }

  @Test
  void onlyATableOfSeveralShardsNeedsTheShuffleHint() {
    String unhinted = query("", "p.name", "", "p.region = o.region").replaceAll("/\\*.*\\*/", "");
    declare("products", "by1", COLUMNS);
    declare("whole", "ordinary", COLUMNS);

    assertThatThrownBy(() -> sql.explainSql(unhinted))
        .hasStackTraceContaining("has 2 shards, and without a shuffle every task would copy");
    assertThat(sql.explainSql(unhinted.replace("products", "whole"))).contains("LookupJoin");
  }

  @Test
  void valueThatItsTypeCannotHoldFailsTheJob(Cluster cluster) throws Exception {
    // If the source's own task failed, Flink might report a lost message to it as the cause.
    job.disableOperatorChaining();
    declare("products", "ordinary", "region STRING, price INT");
    write(query("", "p.price", "", "p.region = 'us'"), directory.resolve("out"));
    assertThatThrownBy(() -> cluster.run(job))
        .hasStackTraceContaining("'20.25' in column price does not fit its declared type, INT");
  }

  private void assertRefused(String table, String columns, String on, String message) {
    sql.executeSql("DROP TABLE IF EXISTS products");
    declare("products", table, columns);
    assertThatThrownBy(() -> sql.explainSql(query("", "p.name", "", on)))
        .hasStackTraceContaining(message);
  }

  private void declare(String name, String table, String columns) {
    sql.executeSql(
        """
        CREATE TABLE %s (%s) WITH ('connector' = 'weir', 'path' = '%s', 'memory' = '4 mb',
          'local-directory' = '%s', 'local-retention' = '0 s')"""
            .formatted(name, columns, tables.resolve(table), directory.resolve("local")));
  }

  private static String query(String options, String columns, String type, String on) {
    String hint = "/*+ LOOKUP('table'='p', " + options + " 'shuffle'='true') */";
    return "SELECT %s o.n, %s FROM orders o %s JOIN products FOR SYSTEM_TIME AS OF o.t p ON %s"
        .formatted(hint, columns, type, on);
  }

  private void write(String query, Path out) throws Exception {
    Ledger.write(
        sql.toDataStream(sql.sqlQuery(query))
            .map(
                row ->
                    IntStream.range(0, row.getArity())
                        .mapToObj(field -> String.valueOf(row.<Object>getFieldAs(field)))
                        .collect(Collectors.joining(","))),
        out);
  }
}
