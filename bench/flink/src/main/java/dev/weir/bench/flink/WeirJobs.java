package dev.weir.bench.flink;

import dev.weir.IoMode;
import dev.weir.KeyColumn;
import dev.weir.KeyType;
import dev.weir.Schema;
import dev.weir.bench.workload.Content;
import dev.weir.bench.workload.Dataset;
import dev.weir.flink.ShardedTable;
import dev.weir.flink.WeirJoin;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** The joins with Weir, written as a user would. */
final class WeirJobs {
  static final int SHARDS = 2;

  private WeirJobs() {}

  static DataStream<Tuple3<Long, Long, byte[]>> operator(
      DataStream<Tuple2<Long, Long>> events,
      Path table,
      IoMode io,
      boolean ordered,
      long memoryBytes)
      throws IOException {
    return WeirJoin.against(table.toString())
        .io(io)
        .ordered(ordered)
        .memoryBytes(memoryBytes / events.getExecutionEnvironment().getParallelism())
        .localDirectory(table.resolveSibling("copies").toString())
        .join(
            events,
            (event, key) -> key.add(event.f1),
            (event, row) -> Tuple3.of(event.f0, event.f1, Objects.requireNonNull(row).bytes(1)),
            Ends.RESULT);
  }

  static DataStream<Tuple3<Long, Long, byte[]>> sql(
      DataStream<Tuple2<Long, Long>> events, Path table, long memoryBytes, String hint) {
    StreamTableEnvironment sql = StreamTableEnvironment.create(events.getExecutionEnvironment());
    sql.createTemporaryView(
        "events",
        events,
        org.apache.flink.table.api.Schema.newBuilder()
            .columnByExpression("t", "PROCTIME()")
            .build());
    sql.executeSql(
        """
        CREATE TABLE master (id BIGINT, `value` BYTES)
        WITH ('connector' = 'weir', 'path' = '%s', 'io' = 'direct', 'memory' = '%d')"""
            .formatted(table.toString().replace("'", "''"), memoryBytes));
    return sql.toDataStream(
            sql.sqlQuery(
                """
                SELECT %s e.f0, e.f1, m.`value`
                FROM events e JOIN master FOR SYSTEM_TIME AS OF e.t m ON e.f1 = m.id"""
                    .formatted(hint)))
        .map(
            row ->
                Tuple3.of(
                    row.<Long>getFieldAs(0), row.<Long>getFieldAs(1), row.<byte[]>getFieldAs(2)),
            Ends.RESULT);
  }

  static void buildShards(StreamExecutionEnvironment job, long rows, Path table) throws Exception {
    job.setRuntimeMode(RuntimeExecutionMode.BATCH);
    Schema schema = Schema.of(List.of("id", "value"), new KeyColumn("id", KeyType.INT));
    ShardedTable.into(table.toString(), schema, SHARDS)
        .load(
            job.fromSequence(0, rows - 1)
                .map(new Rows(rows), Types.TUPLE(Types.LONG, Types.PRIMITIVE_ARRAY(Types.BYTE))),
            (record, row) -> row.add(record.f0).add(record.f1));
    job.execute();
  }

  private static final class Rows extends RichMapFunction<Long, Tuple2<Long, byte[]>> {
    private static final long serialVersionUID = 1;

    private final long rows;

    @SuppressWarnings("NullAway.Init")
    private transient Dataset dataset;

    Rows(long rows) {
      this.rows = rows;
    }

    @Override
    public void open(OpenContext context) {
      dataset = new Dataset(Path.of(""), rows, Content.RANDOM);
    }

    @Override
    public Tuple2<Long, byte[]> map(Long row) {
      byte[] value = new byte[Dataset.VALUE_BYTES];
      dataset.value(row, value);
      return Tuple2.of(dataset.master().key(row), value);
    }
  }
}
