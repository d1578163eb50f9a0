package dev.weir.join.cascade.internal;

import dev.weir.MemoryBudget;

/**
 * The memory for the tables of one join in one lane. It grows as they do and is kept until the join
 * ends, so that the next join cannot take what this one needs for its spilled partitions.
 */
public final class Allowance implements AutoCloseable {
  private final MemoryBudget lane;
  private final long limitBytes;
  private final int stepBytes;
  private long heldBytes;
  private long usedBytes;

  /** Draws up to {@code limitBytes}, {@code stepBytes} at a time. */
  public Allowance(MemoryBudget lane, long limitBytes, int stepBytes) {
    this.lane = lane;
    this.limitBytes = limitBytes;
    this.stepBytes = stepBytes;
  }

  boolean tryTake(long bytes) {
    long missing = usedBytes + bytes - heldBytes;
    if (missing > 0 && !tryGrow(Math.max(missing, stepBytes))) {
      return false;
    }
    usedBytes += bytes;
    return true;
  }

  void giveBack(long bytes) {
    usedBytes -= bytes;
  }

  /** What could be taken now. */
  long freeBytes() {
    return heldBytes - usedBytes + Math.min(limitBytes - heldBytes, lane.freeBytes());
  }

  private boolean tryGrow(long bytes) {
    if (bytes > limitBytes - heldBytes || !lane.tryReserve(bytes)) {
      return false;
    }
    heldBytes += bytes;
    return true;
  }

  @Override
  public void close() {
    lane.release(heldBytes);
    heldBytes = 0;
  }
}
