package dev.weir.flink;

import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;

/** The stream of orders, each stamped with its number, and its left join in SQL. */
final class Orders implements MapFunction<Long, Long>, CheckpointedFunction, CheckpointListener {
  static final int COUNT = 40_000;

  /** By checkpoint: the orders that were sent, less those that had reached the {@link Ledger}. */
  static final Map<Long, Long> IN_THE_JOIN = new ConcurrentHashMap<>();

  /**
   * How often the stream is still to fail, each time after a checkpoint with waiting orders. Below
   * zero, it only lingers.
   */
  static final AtomicInteger FAILURES = new AtomicInteger();

  static volatile long failedAfter;

  private static final long serialVersionUID = 1;

  private final Lingering lingering;
  private long sent;

  /** Whether the stream should slow down, ever more, so as not to end before something happens. */
  interface Lingering extends BooleanSupplier, Serializable {}

  private Orders(Lingering lingering) {
    this.lingering = lingering;
  }

  static DataStream<Long> stream(StreamExecutionEnvironment job, Lingering lingering) {
    return job.fromSequence(0, COUNT - 1)
        .setParallelism(1)
        .map(new Orders(lingering))
        .setParallelism(1)
        .assignTimestampsAndWatermarks(
            WatermarkStrategy.<Long>forMonotonousTimestamps()
                .withTimestampAssigner((order, unset) -> order));
  }

  static DataStream<String> joinInSql(DataStream<Long> orders, Path table, Path local)
      throws IOException {
    StreamTableEnvironment sql = StreamTableEnvironment.create(orders.getExecutionEnvironment());
    sql.createTemporaryView(
        "orders",
        orders.map(
            order -> Row.of(order, Shop.productOf(order)),
            Types.ROW_NAMED(new String[] {"id", "product"}, Types.LONG, Types.LONG)),
        Schema.newBuilder().columnByExpression("t", "PROCTIME()").build());
    sql.executeSql(
        """
        CREATE TABLE offers (product BIGINT, price BIGINT) WITH ('connector' = 'weir',
          'path' = '%s', 'memory' = '8 mb', 'io' = 'read',
          'local-directory' = '%s', 'local-retention' = '0 s')"""
            .formatted(table, local));
    return sql.toDataStream(
            sql.sqlQuery(
                """
                SELECT /*+ LOOKUP('table'='f', 'shuffle'='true', 'capacity'='2000',
                                  'output-mode'='allow_unordered') */ o.id, f.price
                FROM orders o
                LEFT JOIN offers FOR SYSTEM_TIME AS OF o.t f ON o.product = f.product"""))
        .map(row -> row.getField(0) + "," + row.getField(1));
  }

  @Override
  public Long map(Long order) throws InterruptedException {
    if (order % 100 == 0 && lingering.getAsBoolean()) {
      Thread.sleep(5 + order / 300);
    }
    sent = order + 1;
    return order;
  }

  @Override
  public void initializeState(FunctionInitializationContext context) {}

  @Override
  public void snapshotState(FunctionSnapshotContext context) {
    IN_THE_JOIN.merge(context.getCheckpointId(), sent, Long::sum);
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) {
    if (FAILURES.get() > 0 && IN_THE_JOIN.getOrDefault(checkpoint, 0L) >= 50) {
      FAILURES.decrementAndGet();
      failedAfter = checkpoint;
      throw new IllegalStateException("injected");
    }
  }
}
