package dev.weir.bench.flink;

import dev.weir.bench.headline.Store;
import dev.weir.bench.workload.Dataset;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.streaming.api.datastream.AsyncDataStream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.async.AsyncFunction;

/** A RocksDB {@code get} for each event. All threads share one database and its cache. */
final class RocksJobs {
  static final int THREADS = 32;

  private static final int CAPACITY = 1024;
  private static final ExecutorService POOL = Executors.newFixedThreadPool(THREADS);
  private static final ThreadLocal<Getter> GETTERS = ThreadLocal.withInitial(RocksJobs::getter);

  @SuppressWarnings("NullAway.Init")
  private static Store store;

  private RocksJobs() {}

  static DataStream<Tuple3<Long, Long, byte[]>> inTasks(
      DataStream<Tuple2<Long, Long>> events, Store rocks) {
    store = rocks;
    return events.map(event -> GETTERS.get().join(event.f0, event.f1), Ends.RESULT);
  }

  static DataStream<Tuple3<Long, Long, byte[]>> async(
      DataStream<Tuple2<Long, Long>> events, Store rocks) {
    store = rocks;
    AsyncFunction<Tuple2<Long, Long>, Tuple3<Long, Long, byte[]>> lookUp =
        (event, result) ->
            POOL.execute(
                () -> {
                  try {
                    result.complete(List.of(GETTERS.get().join(event.f0, event.f1)));
                  } catch (IOException e) {
                    result.completeExceptionally(e);
                  }
                });
    // Without a timeout, which would cost each event a timer.
    return AsyncDataStream.unorderedWait(events, lookUp, 0, TimeUnit.SECONDS, CAPACITY)
        .returns(Ends.RESULT);
  }

  private static synchronized Getter getter() {
    return new Getter(store.reader());
  }

  private static final class Getter {
    private final Store.Reader reader;
    private final long[] keys = new long[1];

    Getter(Store.Reader reader) {
      this.reader = reader;
    }

    Tuple3<Long, Long, byte[]> join(Long number, Long key) throws IOException {
      byte[] value = new byte[Dataset.VALUE_BYTES];
      keys[0] = key;
      reader.lookUp(keys, 1, (index, row, offset) -> row.getBytes(offset, value));
      return Tuple3.of(number, key, value);
    }
  }
}
