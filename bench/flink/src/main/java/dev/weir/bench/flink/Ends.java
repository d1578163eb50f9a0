package dev.weir.bench.flink;

import dev.weir.bench.workload.Keys;
import dev.weir.bench.workload.Tally;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.agrona.concurrent.UnsafeBuffer;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * The source and the sink that all jobs share. An event is its number and key, and a result adds
 * the row's value. They are static, as the cluster runs in this JVM and has one job.
 */
final class Ends {
  static final TypeInformation<Tuple3<Long, Long, byte[]>> RESULT =
      Types.TUPLE(Types.LONG, Types.LONG, Types.PRIMITIVE_ARRAY(Types.BYTE));

  private static final List<Tally> TALLIES = new CopyOnWriteArrayList<>();
  private static final AtomicLong BARRIERS = new AtomicLong();

  @SuppressWarnings("NullAway.Init")
  private static Keys keys;

  private static volatile boolean stopping;
  private static volatile long sent = -1;

  private Ends() {}

  static DataStream<Tuple2<Long, Long>> source(StreamExecutionEnvironment job, Keys from) {
    keys = from;
    FlatMapFunction<Long, Tuple2<Long, Long>> events =
        (number, out) -> {
          if (!stopping) {
            out.collect(Tuple2.of(number, keys.next()));
          } else if (sent < 0) {
            sent = number;
          }
        };
    return job.fromSequence(0, Long.MAX_VALUE - 1)
        .setParallelism(1)
        .flatMap(events, Types.TUPLE(Types.LONG, Types.LONG))
        .setParallelism(1);
  }

  static void sink(DataStream<Tuple3<Long, Long, byte[]>> results) {
    Sink<Tuple3<Long, Long, byte[]>> sink = context -> new TallyWriter();
    results.sinkTo(sink);
  }

  /** Ends the events. The job goes on, so that those that wait can leave. */
  static void stop() {
    stopping = true;
  }

  /** How many events there were, or -1 if they have not ended. */
  static long sent() {
    return sent;
  }

  static long left() {
    return TALLIES.stream().mapToLong(Tally::left).sum();
  }

  /** How many checkpoints have reached the sink. Each begins only once the last is complete. */
  static long checkpoints() {
    return BARRIERS.get();
  }

  /** Once the job has ended. */
  static Tally total() {
    if (TALLIES.size() == 1) {
      return TALLIES.get(0);
    }
    Tally total = new Tally();
    TALLIES.forEach(total::add);
    return total;
  }

  /** Every key has one row, so a result is also its event's end. */
  private static final class TallyWriter implements SinkWriter<Tuple3<Long, Long, byte[]>> {
    private final Tally tally = new Tally();
    private final UnsafeBuffer value = new UnsafeBuffer(new byte[0]);

    TallyWriter() {
      TALLIES.add(tally);
    }

    @Override
    public void write(Tuple3<Long, Long, byte[]> result, Context context) {
      value.wrap(result.f2);
      tally.result(result.f0, result.f1.intValue(), value, 0);
      tally.done(result.f0);
    }

    @Override
    public void flush(boolean endOfInput) {
      BARRIERS.incrementAndGet();
    }

    @Override
    public void close() {}
  }
}
