package dev.weir.live.internal.write;

import java.util.OptionalLong;

/**
 * What became of a write.
 *
 * @param applied false if it was based on a stale version
 * @param version of the row, after that; nothing if there is no such row
 */
public record Outcome(boolean applied, OptionalLong version) {
  static Outcome of(boolean applied, long version) {
    return new Outcome(
        applied, version == Write.ABSENT ? OptionalLong.empty() : OptionalLong.of(version));
  }
}
