package dev.weir.live.internal.hub;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** The latest deltas, numbered without gaps. One thread adds, and any may read. */
final class History {
  private static final int CAPACITY = 1 << 17;

  private record Slot(long seq, Delta delta) {}

  private final AtomicReferenceArray<@Nullable Slot> slots = new AtomicReferenceArray<>(CAPACITY);
  private final long maxBytes;
  private long first;
  private long last;
  private long bytes;

  History(long last, long maxBytes) {
    this.last = last;
    this.maxBytes = maxBytes;
    first = last + 1;
  }

  long last() {
    return last;
  }

  /** Whether it has everything that came after {@code seq}. */
  boolean follows(long seq) {
    return seq >= first - 1 && seq <= last;
  }

  /** Returns its number. */
  long add(Delta delta) {
    while (first <= last && (last - first + 1 == CAPACITY || bytes + delta.bytes() > maxBytes)) {
      bytes -= requireNonNull(slots.getAndSet(index(first++), null)).delta().bytes();
    }
    last++;
    slots.set(index(last), new Slot(last, delta));
    bytes += delta.bytes();
    return last;
  }

  /** Null once it has made way for later ones. */
  @Nullable Delta get(long seq) {
    Slot slot = slots.get(index(seq));
    return slot != null && slot.seq() == seq ? slot.delta() : null;
  }

  private static int index(long seq) {
    return (int) (seq % CAPACITY);
  }
}
