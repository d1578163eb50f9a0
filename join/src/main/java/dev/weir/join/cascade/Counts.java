package dev.weir.join.cascade;

import java.util.List;

/** Not public, as a constructor that users could call would fix the list of counts for good. */
record Counts(
    List<String> order,
    long read,
    long screened,
    long results,
    long spilledBytes,
    long peakMemoryBytes)
    implements BatchJoinStats {}
