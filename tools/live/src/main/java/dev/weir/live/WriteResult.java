package dev.weir.live;

import java.util.OptionalLong;

/**
 * What became of a write.
 *
 * @param applied false if it was rejected, as it was based on a stale version
 * @param version the row's version after that; nothing if there is no such row
 */
public record WriteResult(boolean applied, OptionalLong version) {}
