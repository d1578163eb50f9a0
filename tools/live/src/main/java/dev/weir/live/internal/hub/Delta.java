package dev.weir.live.internal.hub;

import dev.weir.live.internal.query.Values;
import org.jspecify.annotations.Nullable;

/** A change to one row of a query, before any filter. Immutable, and safe for any thread. */
final class Delta {
  private static final int OVERHEAD_BYTES = 300;

  final LiveQuery query;

  /** Null if the row was not there, or was dropped by an inner join. */
  final @Nullable Values before;

  final @Nullable Values after;

  private final byte[] key;
  private final byte @Nullable [] row;
  private final long bytes;

  Delta(
      LiveQuery query,
      byte[] key,
      @Nullable Values before,
      @Nullable Values after,
      byte @Nullable [] row,
      long valueBytes) {
    this.query = query;
    this.key = key;
    this.before = before;
    this.after = after;
    this.row = row;
    bytes = OVERHEAD_BYTES + key.length + valueBytes + (row == null ? 0 : row.length);
  }

  /** About the memory that it holds. */
  long bytes() {
    return bytes;
  }

  /** What a subscriber is told, whose filter matched the row before, after, or both. */
  byte[] event(boolean had, boolean has, long seq) {
    return Messages.event(
        had && has ? "change" : has ? "add" : "remove", seq, key, has ? row : null);
  }
}
