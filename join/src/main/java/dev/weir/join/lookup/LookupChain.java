package dev.weir.join.lookup;

import dev.weir.BadKeyException;
import dev.weir.KeyBuilder;
import dev.weir.MemoryBudget;
import dev.weir.Row;
import dev.weir.internal.ByteSink;
import dev.weir.join.JoinFailedException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.agrona.CloseHelper;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Joins a stream of rows with one table after another, in one pass and one budget. A step's keys
 * may come from the event or from the rows of earlier steps, and it may have several for one event.
 *
 * <pre>{@code
 * try (LookupChain chain =
 *     LookupChain.builder()
 *         .then(LookupJoin.against(customers), (rows, keys) -> keys.get().add(rows[0], 1))
 *         .then(LookupJoin.against(regions), (rows, keys) -> keys.get().add(rows[1], 2))
 *         .polled(rows -> ship(rows[0], rows[1], rows[2]))) {
 *   for (Row order : orders) {
 *     chain.put(order);
 *   }
 *   chain.drain();
 * }
 * }</pre>
 *
 * <p>Like a {@link PolledLookupJoin}, it is driven by its caller, one thread at a time, and its
 * callbacks must not call back. A failed read, an exception from the sink or an interrupt while it
 * waits stops it, and it can then only be closed. An {@link IllegalArgumentException} from the sink
 * comes as a {@link JoinFailedException}.
 */
public final class LookupChain implements AutoCloseable {
  /** The most steps that a chain may have. */
  public static final int MAX_STEPS = Integer.SIZE;

  /** A step that few events reach must not wait for a full batch while input streams in. */
  private static final int EVENTS_BETWEEN_POLLS = 1 << 14;

  /** A wait watches one step's reads, so it is cut short while others have reads too. */
  private static final long SHARED_WAIT_NANOS = 500_000;

  private final MemoryBudget budget;
  private final Counters counters = new Counters();
  private final Tickets tickets;
  private final List<ChainStep> steps = new ArrayList<>();
  private final ByteSink tuple = new ByteSink(256);
  private final DirectBuffer noTag = new UnsafeBuffer(new byte[0]);
  private final ChainBarriers barriers = new ChainBarriers(steps);

  /** Stays set if a call fails, and bars the callbacks from calling back in. */
  private boolean busy;

  /** Finds an event's keys for one step. */
  @FunctionalInterface
  public interface Keys {
    /**
     * Takes a builder from {@code keys} for each key, and fills it before taking the next. With
     * several keys the event joins once for each, and has matched if any has; with none it has not.
     *
     * @param rows the event, and then a row or null for each earlier step, as in a result
     */
    void read(@Nullable Row[] rows, Supplier<KeyBuilder> keys);
  }

  /** Receives a chain's output. The array and its rows are valid only during the call. */
  @FunctionalInterface
  public interface Sink {
    /**
     * One result.
     *
     * @param rows the event, and then each step's row: null for a semi or anti join, and where a
     *     left join found none
     */
    void result(@Nullable Row[] rows) throws IOException;

    /**
     * Comes before each of the other calls, with the tag of that call's event: the whole buffer,
     * which is empty if it has none, and valid until that call returns.
     */
    default void tag(DirectBuffer tag) {}

    /**
     * The event has left the chain. Called once for every event that is not rejected, after all its
     * results.
     *
     * @param unmatchedSteps bit {@code i} is set if the event reached step {@code i}, counted from
     *     0, and nothing there matched it
     */
    default void done(Row event, int unmatchedSteps) throws IOException {}

    /**
     * A step after the first could not take the event, as a key was bad or its rows so far were too
     * long. By default that stops the chain. If this returns, the event is left out of the counts;
     * it still gives the results of any other rows that it had matched. Called once at most.
     */
    default void rejected(Row event, IllegalArgumentException cause) throws IOException {
      throw cause;
    }
  }

  private LookupChain(Builder options, Sink sink) throws IOException {
    budget = new MemoryBudget(options.memoryBytes);
    ChainPlan plan = new ChainPlan(options.memoryBytes, options.joins);
    tickets = new Tickets(budget, plan.ticketBytes());
    ChainStep.Shared shared =
        new ChainStep.Shared(
            options.ordered, budget, tickets, counters, new UnsafeBuffer(new byte[0]), sink);
    try {
      for (int i = options.joins.size() - 1; i >= 0; i--) {
        ChainStep next = steps.isEmpty() ? null : steps.get(0);
        List<LookupJoin.Builder> joins = options.joins.subList(0, i + 1);
        steps.add(0, new ChainStep(shared, joins, options.keys.get(i), plan.stepBytes(i), next));
      }
    } catch (IOException | RuntimeException | Error e) {
      CloseHelper.quietCloseAll(steps);
      throw e;
    }
  }

  public static Builder builder() {
    return new Builder();
  }

  /**
   * Takes a copy of an event, or returns false if {@link #poll} must make room first. To find room
   * for an event that is long or has many keys, it may poll and wait itself.
   *
   * @throws IllegalArgumentException if the event is too long for the budget, or a {@link
   *     BadKeyException} from the first step's keys; the event was not taken, and the chain goes on
   */
  public boolean offer(Row event) throws IOException {
    return offer(event, noTag, 0, 0);
  }

  /**
   * As {@link #offer(Row)}, and keeps a copy of some bytes with the event for {@link Sink#tag},
   * such as where it came from.
   */
  public boolean offer(Row event, DirectBuffer tag, int offset, int length) throws IOException {
    checkUsable();
    ChainStep first = steps.get(0);
    if (tickets.isFull() || first.join().isInputFull()) {
      return false;
    }
    tag.boundsCheck(offset, length);
    TupleLayout.begin(tuple, event, tag, offset, length);
    first.readKeys(tuple);
    busy = true;
    TupleLayout.setTicket(tuple, tickets.open());
    counters.events++;
    first.enter(tuple);
    if (counters.events % EVENTS_BETWEEN_POLLS == 0) {
      pollLaterSteps(Integer.MAX_VALUE);
    }
    busy = false;
    return true;
  }

  /** As {@link #offer(Row)}, polling and waiting for as long as the budget is full. */
  public void put(Row event) throws IOException {
    put(event, noTag, 0, 0);
  }

  /** As {@link #put(Row)}, with a tag. */
  public void put(Row event, DirectBuffer tag, int offset, int length) throws IOException {
    while (!offer(event, tag, offset, length)) {
      if (Thread.currentThread().isInterrupted()) {
        busy = true;
        throw new InterruptedIOException("interrupted while waiting for a table");
      } else if (poll(Integer.MAX_VALUE) == 0) {
        await(SHARED_WAIT_NANOS);
      }
    }
  }

  /**
   * Does one short piece of work in each step, on at most {@code limit} of what waits there, and
   * returns how many events left the chain. Call it until {@link #isIdle} whenever input pauses.
   */
  public int poll(int limit) throws IOException {
    checkUsable();
    if (limit <= 0) {
      throw new IllegalArgumentException("the limit must be positive, not " + limit);
    }
    busy = true;
    long before = counters.finished();
    PolledLookupJoin first = steps.get(0).join();
    boolean streaming = first.isInputFull();
    first.poll(limit);
    // While input streams in, the later steps are polled as they fill, so their reads find more.
    if (!streaming || first.isStalled()) {
      pollLaterSteps(limit);
    }
    busy = false;
    return (int) (counters.finished() - before);
  }

  private void pollLaterSteps(int limit) throws IOException {
    for (int i = 1; i < steps.size(); i++) {
      steps.get(i).join().poll(limit);
    }
  }

  /** As {@link PolledLookupJoin#await}. */
  public void await(long nanos) {
    checkUsable();
    PolledLookupJoin waiting = steps.get(0).join();
    int reading = 0;
    for (int i = 0; i < steps.size(); i++) {
      PolledLookupJoin join = steps.get(i).join();
      if (!join.isIdle()) {
        if (!join.isStalled()) {
          return;
        }
        waiting = join;
        reading++;
      }
    }
    waiting.await(reading > 1 ? Math.min(nanos, SHARED_WAIT_NANOS) : nanos);
  }

  /** Polls and waits until every event has left. */
  public void drain() throws IOException {
    checkUsable();
    busy = true;
    for (ChainStep step : steps) {
      step.join().drain();
    }
    busy = false;
  }

  private void checkUsable() {
    if (busy) {
      throw new IllegalStateException("the chain has failed, or was called from its own sink");
    }
  }

  /** Whether every event has left. */
  public boolean isIdle() {
    return counters.finished() == counters.events;
  }

  /** Marks this point in the input, for {@link #hasPassed}. Input may go on meanwhile. */
  public long barrier() {
    return barriers.add();
  }

  /**
   * Whether every event before the barrier has left. It may say so late, as a barrier moves from
   * step to step only when this is asked.
   */
  public boolean hasPassed(long barrier) {
    checkUsable();
    return barriers.hasPassed(barrier);
  }

  /** The whole chain's counts. An event is unmatched if it was so in any step. */
  public LookupStats stats() {
    List<LookupStats> parts = steps.stream().map(step -> step.join().stats()).toList();
    counters.tableReads = parts.stream().mapToLong(LookupStats::tableReads).sum();
    counters.cacheHits = parts.stream().mapToLong(LookupStats::cacheHits).sum();
    return new LookupStats(counters, budget.peakBytes());
  }

  /** Drops the events that still wait: {@link #drain} first to have their results. */
  @Override
  public void close() {
    CloseHelper.closeAll(steps);
  }

  /** A chain's steps and options. */
  public static final class Builder {
    private final List<LookupJoin.Builder> joins = new ArrayList<>();
    private final List<Keys> keys = new ArrayList<>();
    private boolean ordered = true;
    private long memoryBytes = MemoryBudget.DEFAULT_BYTES;

    private Builder() {}

    /** Adds a step. The chain takes {@code join} over, and sets its order and its memory. */
    public Builder then(LookupJoin.Builder join, Keys keys) {
      if (joins.size() == MAX_STEPS) {
        throw new IllegalArgumentException("one pass joins at most " + MAX_STEPS + " tables");
      }
      this.keys.add(Objects.requireNonNull(keys));
      joins.add(Objects.requireNonNull(join));
      return this;
    }

    /** How many steps it has. */
    public int steps() {
      return joins.size();
    }

    /**
     * Whether events leave in the order in which they came, as they do by default. Otherwise the
     * results of different events may mingle.
     */
    public Builder ordered(boolean ordered) {
      this.ordered = ordered;
      return this;
    }

    /** The most that all steps hold together: 256 MiB by default. */
    public Builder memoryBytes(long bytes) {
      memoryBytes = new MemoryBudget(bytes).limitBytes();
      return this;
    }

    /**
     * Makes the chain.
     *
     * @throws IllegalArgumentException if it has no step, or the budget is too small for its tables
     */
    public LookupChain polled(Sink sink) throws IOException {
      if (joins.isEmpty()) {
        throw new IllegalArgumentException("a chain needs at least one step");
      }
      return new LookupChain(this, Objects.requireNonNull(sink));
    }
  }
}
