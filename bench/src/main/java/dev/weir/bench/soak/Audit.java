package dev.weir.bench.soak;

import dev.weir.Row;
import dev.weir.join.lookup.LookupJoin;
import java.util.Arrays;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Sums a left join's results, and beside them what the {@link History} says they should be. One
 * thread calls {@link #next} and the join's calls {@link #result}; read it after a barrier.
 */
final class Audit implements LookupJoin.Handler<Audit.Event> {
  /** {@code visibleStep} is the oldest version that it may meet. */
  record Event(long number, long key, long visibleStep) {}

  private static final long ODD = 0x9E3779B97F4A7C15L;

  /** Summed as an event enters and as it leaves, so that a lost or repeated one shows. */
  private static final long ONCE = Long.MIN_VALUE;

  private final History history;
  private final LongSupplier begunStep;
  private long events;
  private long results;
  private long eventsExpected;
  private long rowsExpected;
  private long actual;

  Audit(History history, LongSupplier begunStep) {
    this.history = history;
    this.begunStep = begunStep;
  }

  Event next(long key, long visibleStep) {
    eventsExpected += hash(events, ONCE);
    return new Event(events++, key, visibleStep);
  }

  @Override
  public void result(Event event, @Nullable Row row) {
    byte[] found = row == null ? null : row.bytes(1);
    byte[] wanted = history.value(event.key(), event.visibleStep());
    // A key that changed while its event waited may rightly show any of those versions.
    for (long step = event.visibleStep() + 1;
        !Arrays.equals(found, wanted) && step <= begunStep.getAsLong();
        step++) {
      wanted = history.value(event.key(), step);
    }
    rowsExpected += hash(event.number(), Arrays.hashCode(wanted));
    actual += hash(event.number(), Arrays.hashCode(found)) + hash(event.number(), ONCE);
    results++;
  }

  private static long hash(long number, long value) {
    long mixed = ((number * ODD) ^ value) * ODD;
    return mixed ^ (mixed >>> 29);
  }

  boolean isRight() {
    return actual == eventsExpected + rowsExpected;
  }

  @Override
  public String toString() {
    return "%,d events, %,d results, checksum %016x, model %016x"
        .formatted(events, results, actual, eventsExpected + rowsExpected);
  }
}
