package dev.weir.cli;

import dev.weir.formats.internal.RecordBatch;
import dev.weir.join.lookup.LookupChain;
import dev.weir.join.lookup.LookupStats;
import dev.weir.join.lookup.PolledLookupJoin;
import java.io.IOException;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** What {@link JoinPipeline} drives. The methods are those of {@link PolledLookupJoin}. */
sealed interface RunningJoin extends AutoCloseable {
  boolean offer(KeyedBatch batch, int index) throws IOException;

  int poll(int limit) throws IOException;

  void await(long nanos);

  boolean isIdle();

  LookupStats stats();

  @Override
  void close();

  /** One table and one key for each event, which the feed has encoded. */
  record Single(PolledLookupJoin join) implements RunningJoin {
    @Override
    public boolean offer(KeyedBatch batch, int index) {
      RecordBatch records = batch.records;
      return join.offer(
          batch.keys(),
          batch.keyOffset(index),
          batch.keyLength(index),
          records.buffer(),
          records.offset(index),
          records.length(index));
    }

    @Override
    public int poll(int limit) throws IOException {
      return join.poll(limit);
    }

    @Override
    public void await(long nanos) {
      join.await(nanos);
    }

    @Override
    public boolean isIdle() {
      return join.isIdle();
    }

    @Override
    public LookupStats stats() {
      return join.stats();
    }

    @Override
    public void close() {
      join.close();
    }
  }

  /** Several tables, or keys that may be arrays. With a {@code tag}, events carry their lines. */
  record Chained(LookupChain chain, @Nullable UnsafeBuffer tag) implements RunningJoin {
    @Override
    public boolean offer(KeyedBatch batch, int index) throws IOException {
      if (tag == null) {
        return chain.offer(batch.records.row(index));
      }
      tag.putLong(0, batch.records.line(index));
      return chain.offer(batch.records.row(index), tag, 0, Long.BYTES);
    }

    @Override
    public int poll(int limit) throws IOException {
      return chain.poll(limit);
    }

    @Override
    public void await(long nanos) {
      chain.await(nanos);
    }

    @Override
    public boolean isIdle() {
      return chain.isIdle();
    }

    @Override
    public LookupStats stats() {
      return chain.stats();
    }

    @Override
    public void close() {
      chain.close();
    }
  }
}
