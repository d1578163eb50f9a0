package dev.weir.join.lookup;

import dev.weir.KeyBuilder;
import dev.weir.KeyColumn;
import dev.weir.Row;
import dev.weir.Schema;
import dev.weir.engine.internal.format.KeyParts;
import dev.weir.engine.internal.read.Follower;
import dev.weir.engine.internal.read.Index;
import dev.weir.engine.internal.read.Snapshot;
import dev.weir.internal.OffHeap;
import dev.weir.join.internal.Doorbell;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import org.agrona.CloseHelper;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A lookup join that its caller drives, for one thread at a time. It allocates nothing per event.
 * The sink is called from within {@link #poll}, {@link #put} and {@link #drain}, and must not call
 * back.
 *
 * <p>An event is a key and a payload, both copied on entry. The key comes from a {@link KeyBuilder}
 * for the table; it may be the key's leading columns. The payload is any bytes, up to a quarter of
 * the budget and at most {@link Row#MAX_BYTES}.
 *
 * <p>It takes on the table's commits as it is polled, so poll now and then on an idle stream too:
 * until then it keeps outdated files on the disk.
 *
 * <p>A failed read or an exception from the sink reaches the caller and stops the join, which can
 * then only be closed.
 */
public final class PolledLookupJoin implements AutoCloseable {
  /** While input streams in, reads wait for a fuller window, but no longer than so many batches. */
  private static final int MAX_BATCHES_WITHOUT_WORK = 16;

  private static final long LONG_WAIT_NANOS = 1_000_000_000;

  private final Versions versions;
  private final List<KeyColumn> keyColumns;
  private final Counters counters = new Counters();
  private final Attachments<DirectBuffer> longPayloads;
  private final UnsafeBuffer handleField = new UnsafeBuffer(new byte[Integer.BYTES]);
  private final Events input;
  private final int inlineBytes;
  private final Output output;
  private final @Nullable LateRows lateRows;
  private final Overlay overlay;
  private final StageKeeper keeper;
  private boolean stalled;
  private int batchesWithoutWork;

  /** Why calls are refused, or null if they are not. */
  private @Nullable String refusal;

  private boolean polling;
  private boolean closed;

  /** Sees an event that is still waiting. The bytes are valid only during the call. */
  @FunctionalInterface
  public interface WaitingEvents {
    void accept(
        DirectBuffer key,
        int keyOffset,
        int keyLength,
        DirectBuffer payload,
        int offset,
        int length)
        throws IOException;
  }

  /**
   * Takes over one hold of {@code table}, and charges {@code extraBytes} for its wrapper.
   *
   * @param floor the condition, unless it is equality
   * @param waitNanos how long an unmatched event waits for its row; 0 for not at all
   */
  PolledLookupJoin(
      Follower table,
      Options options,
      @Nullable Floor floor,
      long waitNanos,
      long extraBytes,
      LookupSink sink)
      throws IOException {
    versions = new Versions(table);
    Snapshot snapshot = versions.snapshot();
    keyColumns = snapshot.schema().key();
    Account account = null;
    PointLookup lookup = null;
    try {
      OffHeap.checkLimit(options.limitBytes());
      MemoryPlan plan = new MemoryPlan(snapshot, options);
      extraBytes += waitNanos > 0 ? LateRows.memoryBytes(plan) : 0;
      account = new Account(options.budget(), options.limitBytes(), plan.floorBytes() + extraBytes);
      account.take(plan.commonBytes() + extraBytes);
      Index index = new Index(snapshot.base(), plan.indexBytes);
      lookup = new PointLookup(index, floor, counters);
      Context context =
          new Context(options, plan, account, index, lookup, counters, new Doorbell());
      input = new Events(plan.batchBytes);
      inlineBytes = plan.inlineBytes;
      longPayloads = new Attachments<>(account);
      output = new Output(options, snapshot.schema(), sink, longPayloads, counters);
      lateRows = waitNanos > 0 ? new LateRows(context, versions, waitNanos, output) : null;
      overlay = Overlay.of(context, versions.changes(), lateRows != null ? lateRows : output);
      keeper = new StageKeeper(versions, context, overlay);
    } catch (IOException | RuntimeException | Error e) {
      CloseHelper.closeAll(lookup, account, versions);
      throw e;
    }
  }

  /** As the other {@code offer}, with the key that {@code key} holds. */
  public boolean offer(KeyBuilder key, DirectBuffer payload, int offset, int length) {
    checkKey(key);
    return offer(key.buffer(), 0, key.length(), payload, offset, length);
  }

  /**
   * Takes an event, or returns false if {@link #poll} must make room first. It never waits.
   *
   * @param keyLength 0 for a null key, which matches nothing
   */
  public boolean offer(
      DirectBuffer key,
      int keyOffset,
      int keyLength,
      DirectBuffer payload,
      int offset,
      int length) {
    checkUsable();
    if (input.isFull()) {
      return false;
    }
    if (keyLength < 0 || keyLength > KeyBuilder.MAX_BYTES || length < 0) {
      throw new IllegalArgumentException("key length " + keyLength + ", payload length " + length);
    }
    key.boundsCheck(keyOffset, keyLength);
    payload.boundsCheck(offset, length);
    if (length <= inlineBytes) {
      input.add(key, keyOffset, keyLength, payload, offset, length, false);
    } else if (attach(payload, offset, length)) {
      input.add(key, keyOffset, keyLength, handleField, 0, Integer.BYTES, true);
    } else {
      return false;
    }
    counters.events++;
    stalled = false;
    return true;
  }

  private boolean attach(DirectBuffer payload, int offset, int length) {
    checkEventBytes(length);
    UnsafeBuffer held = new UnsafeBuffer(new byte[0]);
    int handle = attach(longPayloads, held, length);
    if (handle == Attachments.NO_ROOM) {
      return false;
    }
    held.wrap(new byte[length]);
    held.putBytes(0, payload, offset, length);
    handleField.putInt(0, handle);
    return true;
  }

  /** Adds to {@code attachments}, freeing idle slabs first if that is what it takes. */
  <T> int attach(Attachments<T> attachments, T object, int bytes) {
    int handle = attachments.add(object, bytes, false);
    if (handle == Attachments.NO_ROOM
        && input.isEmpty()
        && keeper.stage().oldest() == Stage.NO_EVENT) {
      keeper.stage().trim();
      handle = attachments.add(object, bytes, isIdle());
    }
    return handle;
  }

  /** Safe for any thread. */
  void checkKey(KeyBuilder key) {
    KeyParts.requireFor(keyColumns, key);
  }

  /** Safe for any thread. */
  void checkEventBytes(long bytes) {
    long limit = Math.min(Row.MAX_BYTES, context().plan().limitBytes / 4);
    if (bytes < 0 || bytes > limit) {
      throw new IllegalArgumentException(
          "an event of %d bytes is outside the limit of %d (a quarter of the memory budget, and at most %d)"
              .formatted(bytes, limit, Row.MAX_BYTES));
    }
  }

  /** As the other {@code put}, with the key that {@code key} holds. */
  public void put(KeyBuilder key, DirectBuffer payload, int offset, int length) throws IOException {
    checkKey(key);
    put(key.buffer(), 0, key.length(), payload, offset, length);
  }

  /**
   * Takes an event, polling and waiting for as long as the budget is full.
   *
   * @throws InterruptedIOException if interrupted while waiting; the event was not taken
   */
  public void put(
      DirectBuffer key, int keyOffset, int keyLength, DirectBuffer payload, int offset, int length)
      throws IOException {
    while (!offer(key, keyOffset, keyLength, payload, offset, length)) {
      pollOrWait();
    }
  }

  /**
   * Does one short step of work, and returns how many events left in it: at most {@code limit}. It
   * may read, but does not wait for a loader. Call it until {@link #isIdle} whenever input pauses.
   */
  public int poll(int limit) throws IOException {
    checkUsable();
    if (limit <= 0) {
      throw new IllegalArgumentException("the limit must be positive, not " + limit);
    }
    long before = counters.finished();
    refusal = "the join has failed, or was called from its own sink";
    polling = true;
    try {
      step(limit, before);
    } finally {
      polling = false;
    }
    refusal = null;
    return (int) (counters.finished() - before);
  }

  private void step(int limit, long before) throws IOException {
    long now = lateRows == null ? 0 : System.nanoTime();
    keeper.follow(input);
    output.use(versions.newest().schema());
    boolean progress = false;
    if (lateRows != null) {
      lateRows.beginStep(oldestUnanswered());
      progress = lateRows.release(limit, overlay, now);
      if (lateRows.isFull() || counters.finished() - before == limit) {
        stalled = !progress;
        return;
      }
    }
    boolean streaming = input.isFull();
    progress |= admit(limit - (int) (counters.finished() - before));
    int finished = (int) (counters.finished() - before);
    boolean canWait =
        streaming && input.isEmpty() && ++batchesWithoutWork < MAX_BATCHES_WITHOUT_WORK;
    if (!canWait && finished < limit) {
      batchesWithoutWork = 0;
      progress |= keeper.stage().work(limit - finished);
    }
    stalled = !progress;
    if (progress && context().options().sharesBudget() && !streaming && isIdle()) {
      keeper.stage().trim();
    }
  }

  /** Passes input to the stage, and returns whether it took any. */
  private boolean admit(int limit) throws IOException {
    if (input.isEmpty() || keeper.isReplacing()) {
      return false;
    }
    int first = input.first;
    keeper.stage().admit(input, first + Math.min(limit, input.count - first));
    boolean taken = input.first > first;
    if (input.isEmpty()) {
      input.clear();
      input.baseNumber = counters.events;
    }
    return taken;
  }

  /**
   * Sleeps for up to {@code nanos}, unless {@link #poll} has work to do. It returns early when a
   * read completes, or when this thread is unparked or interrupted.
   */
  public void await(long nanos) {
    checkUsable();
    if (stalled || isIdle()) {
      context().doorbell().await(lateRows == null ? nanos : lateRows.patience(nanos));
    }
  }

  /**
   * Polls and waits until every event has left.
   *
   * @throws InterruptedIOException if interrupted while waiting; no event is lost
   */
  public void drain() throws IOException {
    checkUsable();
    while (!isIdle()) {
      pollOrWait();
    }
  }

  private void pollOrWait() throws IOException {
    poll(Integer.MAX_VALUE);
    if (stalled && !isIdle()) {
      if (Thread.currentThread().isInterrupted()) {
        throw new InterruptedIOException("interrupted while waiting for the table");
      }
      await(LONG_WAIT_NANOS);
    }
  }

  /** Whether every event has left. */
  public boolean isIdle() {
    return counters.finished() == counters.events;
  }

  /** Marks this point in the input, for {@link #hasPassed}. Input may go on meanwhile. */
  public long barrier() {
    return counters.events;
  }

  /** Whether every event before the barrier has left. Unordered, it may say so a read late. */
  public boolean hasPassed(long barrier) {
    checkUsable();
    return oldestUnanswered() >= barrier && (lateRows == null || lateRows.oldest() >= barrier);
  }

  private long oldestUnanswered() {
    return Math.min(keeper.stage().oldest(), input.baseNumber + input.first);
  }

  /** Shows the events that have not left: in input order, if the join keeps it. */
  public void forEachWaiting(WaitingEvents action) throws IOException {
    checkUsable();
    Events.Visitor visitor =
        (events, event) -> {
          boolean attached = events.isAttached(event);
          DirectBuffer payload = attached ? output.longPayload(events, event) : events.buffer();
          action.accept(
              events.buffer(),
              events.keyOffset(event),
              events.keyLength(event),
              payload,
              attached ? 0 : events.payloadOffset(event),
              attached ? payload.capacity() : events.payloadLength(event));
        };
    refusal = "the join is listing its events";
    try {
      if (lateRows != null) {
        lateRows.forEach(visitor);
      }
      keeper.stage().forEachWaiting(visitor);
      input.forEach(visitor);
    } finally {
      refusal = null;
    }
  }

  /** Any thread may ask, and may get slightly old counts. */
  public LookupStats stats() {
    return new LookupStats(counters, context().account().peakBytes());
  }

  /** That of the rows which the sink is given. */
  Schema schema() {
    return output.schema();
  }

  Context context() {
    return keeper.context();
  }

  /** Whether the last poll had to wait for a read or a row, and no event has come since. */
  boolean isStalled() {
    return stalled;
  }

  boolean isInputFull() {
    return input.isFull();
  }

  private void checkUsable() {
    if (refusal != null) {
      throw new IllegalStateException(refusal);
    }
  }

  /** Drops the events that still wait: {@link #drain} first to have their results. */
  @Override
  public void close() {
    if (polling) {
      throw new IllegalStateException("a join cannot be closed from its own sink");
    }
    if (!closed) {
      closed = true;
      refusal = "the join is closed";
      CloseHelper.closeAll(keeper.stage(), context().lookup(), context().account(), versions);
    }
  }
}
