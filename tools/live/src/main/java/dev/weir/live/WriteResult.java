package dev.weir.live;

import java.util.OptionalLong;

/** What became of a write. */
public final class WriteResult {
  private final boolean applied;
  private final OptionalLong version;

  WriteResult(boolean applied, OptionalLong version) {
    this.applied = applied;
    this.version = version;
  }

  /** False if it was rejected, as it was based on a stale version. */
  public boolean applied() {
    return applied;
  }

  /** The row's version after that; nothing if there is no such row. */
  public OptionalLong version() {
    return version;
  }

  @Override
  public String toString() {
    return (applied ? "applied" : "rejected")
        + (version.isPresent() ? ", at version " + version.getAsLong() : ", with no row");
  }
}
