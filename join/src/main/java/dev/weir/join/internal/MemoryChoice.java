package dev.weir.join.internal;

import dev.weir.MemoryBudget;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a builder's {@code memoryBytes} and {@code memory} have said, in either order. */
public final class MemoryChoice {
  private @Nullable MemoryBudget shared;
  private long capBytes = Long.MAX_VALUE;
  private boolean capped;

  public void cap(long bytes) {
    capBytes = new MemoryBudget(bytes).limitBytes();
    capped = true;
  }

  public void share(MemoryBudget budget) {
    shared = Objects.requireNonNull(budget);
  }

  /** The most that the operator may hold. */
  public long limitBytes() {
    if (shared != null) {
      return Math.min(capBytes, shared.limitBytes());
    }
    return capped ? capBytes : MemoryBudget.DEFAULT_BYTES;
  }

  /** Whether it may take all of a budget that others need too. */
  public boolean mayTakeAllShared() {
    return shared != null && capBytes >= shared.limitBytes();
  }

  /** A budget for one operator, which counts only what that holds. */
  public MemoryBudget newBudget() {
    return shared != null ? shared.part(limitBytes()) : new MemoryBudget(limitBytes());
  }
}
