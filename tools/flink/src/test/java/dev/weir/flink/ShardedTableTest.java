package dev.weir.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.Duplicates;
import dev.weir.KeyColumn;
import dev.weir.KeyType;
import dev.weir.Schema;
import dev.weir.flink.internal.table.TableVersion;
import dev.weir.join.JoinType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
@ExtendWith(Cluster.Shared.class)
class ShardedTableTest {
  private static final Schema SCHEMA =
      Schema.of(List.of("id", "name"), new KeyColumn("id", KeyType.INT));
  private static final Map<String, String> BATCH = Map.of("execution.runtime-mode", "BATCH");

  @TempDir Path directory;
  private Cluster cluster;
  private Path table;
  private Path local;

  @BeforeEach
  void use(Cluster shared) {
    cluster = shared;
    table = directory.resolve("table");
    local = directory.resolve("local");
  }

  @Test
  void batchJoinWithTasksThatShareShardsEqualsTheEmbeddedJoin() throws Exception {
    StreamExecutionEnvironment job = Cluster.job(4, BATCH);
    Ledger.write(
        against(cluster.sharded)
            .join(Orders.stream(job, () -> false), Shop::key, Shop::line, Types.STRING),
        directory.resolve("out"));
    cluster.run(job);
    assertThat(Ledger.read(directory.resolve("out")))
        .isEqualTo(Shop.expected(cluster.ordinary, JoinType.INNER, Orders.COUNT));
    assertThat(local).isEmptyDirectory();
  }

  @Test
  void jobKeepsTheVersionThatItWasPlannedWithAndAFailedBuildIsNoVersion() throws Exception {
    assertThatThrownBy(() -> build("failed", true)).hasStackTraceContaining("key");
    assertThatThrownBy(() -> against(table)).isInstanceOf(IOException.class);
    assertThat(build("old", false).<Long>getAccumulatorResult("weir-null-keys")).isEqualTo(1);
    WeirJoin planned = against(table);
    build("new", false);
    assertThatThrownBy(() -> build("failed", true)).hasStackTraceContaining("key");

    assertThat(names(planned)).isEqualTo(all("old"));
    assertThat(names(against(table))).isEqualTo(all("new"));
  }

  @Test
  void buildWhoseUploadsAreRetriedPublishesEachRowOnceAndNothingElse() throws Exception {
    String flaky = "flaky://" + table;
    FlakyFileSystem.FAILURES.addAll(List.of(".seg", ".tmp", ".shards"));
    StreamExecutionEnvironment job =
        Cluster.job(
            2,
            Map.of(
                "restart-strategy.type", "fixed-delay",
                "restart-strategy.fixed-delay.attempts", "3",
                "restart-strategy.fixed-delay.delay", "0 s"));
    job.setRuntimeMode(RuntimeExecutionMode.BATCH);
    into(flaky).load(job.fromSequence(0, 99), (id, row) -> row.add(id).add("a"));
    cluster.run(job);

    assertThat(FlakyFileSystem.FAILURES).isEmpty();
    assertThat(files(".shards")).hasSize(1);
    assertThat(files(".seg")).hasSize(3);
    assertThat(files(".tmp")).isEmpty();
    assertThat(names(WeirJoin.against(flaky))).isEqualTo(all("a"));
  }

  @Test
  void damagedShardOrListIsRefusedByName() throws Exception {
    build("a", false);
    Path segment = flipAByte(files(".seg").get(0));
    assertThatThrownBy(() -> names(against(table))).hasStackTraceContaining(segment + ": corrupt");
    Path list = flipAByte(files(".shards").get(0));
    assertThatThrownBy(() -> TableVersion.find(table.toString()))
        .hasMessageContaining(list + ": corrupt");
  }

  @Test
  void unfitBuildIsRefusedBeforeItRuns() {
    assertThatThrownBy(() -> ShardedTable.into("t", SCHEMA, 0)).hasMessageContaining("1 to 4096");
    assertThatThrownBy(() -> ShardedTable.into("t", Shop.SCHEMA, 1).shardBy("seller"))
        .hasMessage("[seller] are not leading columns of the key [product, seller]");
    assertThatThrownBy(
            () -> into("t").load(Cluster.job(1, Map.of()).fromSequence(0, 1), Shop::offer))
        .hasMessageContaining("set execution.runtime-mode to BATCH");
    assertThatThrownBy(
            () ->
                into(cluster.ordinary.toString())
                    .load(Cluster.job(1, BATCH).fromSequence(0, 1), Shop::offer))
        .hasMessageContaining("an ordinary table is already there");
  }

  /** With a repeated key, one shard fails as it commits and the others are uploaded. */
  private JobExecutionResult build(String name, boolean repeatsAKey) throws Exception {
    StreamExecutionEnvironment job = Cluster.job(2, BATCH);
    into(table.toString())
        .duplicates(Duplicates.ERROR)
        .load(
            job.fromSequence(0, 100),
            (id, row) -> row.add(id < 100 ? id.toString() : repeatsAKey ? "7" : null).add(name));
    return cluster.run(job);
  }

  private ShardedTable into(String path) {
    return ShardedTable.into(path, SCHEMA, 3).memoryBytes(4 << 20).localDirectory(local.toString());
  }

  private WeirJoin against(Path path) throws IOException {
    return WeirJoin.against(path.toString())
        .localDirectory(local.toString())
        .localRetention(Duration.ZERO);
  }

  private List<String> names(WeirJoin join) throws Exception {
    Path out = Files.createTempDirectory(directory, "out");
    StreamExecutionEnvironment job = Cluster.job(1, Map.of());
    Ledger.write(
        join.localDirectory(local.toString())
            .localRetention(Duration.ZERO)
            .join(
                job.fromSequence(0, 120),
                (id, key) -> key.add(id),
                (id, row) -> id + row.text("name"),
                Types.STRING),
        out);
    cluster.run(job);
    return Ledger.read(out);
  }

  private static List<String> all(String name) {
    return LongStream.range(0, 100).mapToObj(id -> id + name).sorted().toList();
  }

  private List<Path> files(String suffix) throws IOException {
    try (Stream<Path> all = Files.walk(table)) {
      return all.filter(file -> file.toString().endsWith(suffix)).toList();
    }
  }

  private static Path flipAByte(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    bytes[bytes.length / 2] ^= 1;
    return Files.write(file, bytes);
  }
}
