package dev.weir.flink.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.IoMode;
import dev.weir.KeyBuilder;
import dev.weir.KeyColumn;
import dev.weir.KeyType;
import dev.weir.Schema;
import dev.weir.engine.TableLoader;
import dev.weir.flink.internal.table.JoinSettings;
import dev.weir.flink.internal.table.Shard;
import dev.weir.flink.internal.table.ShardList;
import dev.weir.flink.internal.table.ShardStore;
import dev.weir.flink.internal.table.Slots;
import dev.weir.flink.internal.table.TableVersion;
import dev.weir.join.JoinType;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.TaskInfoImpl;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The first of three tasks, with a table of squares in three shards. */
@Timeout(30)
class AsyncFunctionTest {
  private static final int SHARDS = 3;
  private static final int ROWS = 200;
  private static final Schema SCHEMA =
      Schema.of(List.of("n", "square"), new KeyColumn("n", KeyType.INT));
  private static final ShardList LAYOUT = new ShardList(SCHEMA, 1, List.of());

  @TempDir Path directory;
  private WeirAsyncFunction function;

  @BeforeEach
  void open() throws IOException {
    String path = directory.resolve("table").toString();
    ShardStore store = new ShardStore(path);
    List<Shard> shards = new ArrayList<>();
    for (int shard = 0; shard < SHARDS; shard++) {
      Path draft = directory.resolve("draft" + shard);
      try (TableLoader loader = TableLoader.into(draft, SCHEMA).start()) {
        for (long n = -ROWS; n < ROWS; n++) {
          if (shardOf(n) == shard) {
            loader.add("" + n, n < 0 ? "no number" : "" + n * n);
          }
        }
        loader.commit();
      }
      shards.add(store.upload(draft, "build", shard));
    }
    store.publish("build", new ShardList(SCHEMA, 1, shards));
    TableVersion table = TableVersion.find(path);
    RowType columns =
        RowType.of(
            new LogicalType[] {new BigIntType(), new BigIntType()}, new String[] {"n", "square"});
    // Outside the test's directory, as a stray's copy may be deleted just after its answer.
    JoinSettings settings =
        new JoinSettings(JoinType.INNER, false, 4 << 20, IoMode.AUTO, "", Duration.ZERO);
    Condition condition = new Condition(table, columns, new int[] {0});
    function =
        new WeirAsyncFunction(
            new Lookup(table, settings, condition, new RowReader(table, columns), true));
    function.open(
        new FunctionContext(null) {
          @Override
          public TaskInfo getTaskInfo() {
            return new TaskInfoImpl("lookup", 128, 0, SHARDS, 0);
          }
        });
  }

  @AfterEach
  void close() {
    function.close();
  }

  @Test
  void lookupsThatARescaleBringsFromOtherTasksAreAnswered() {
    var answers =
        LongStream.range(0, 2 * ROWS)
            .mapToObj(n -> function.asyncLookup(GenericRowData.of(n)))
            .toList();
    for (long n = 0; n < answers.size(); n++) {
      assertThat(answers.get((int) n).join())
          .isEqualTo(n < ROWS ? List.of(GenericRowData.of(n, n * n)) : List.of());
    }
  }

  @Test
  void failureReachesItsLookupAndLaterOnesInsteadOfATimeout() {
    for (long n = -20; n < 0; n++) {
      var answer = function.asyncLookup(GenericRowData.of(n));
      assertThatThrownBy(answer::join).hasMessageContaining("'no number' in column square");
    }
  }

  private static int shardOf(long n) {
    return Slots.owner(LAYOUT.slot(new KeyBuilder(SCHEMA.key()).add(n)), SHARDS);
  }
}
