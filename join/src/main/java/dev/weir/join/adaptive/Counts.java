package dev.weir.join.adaptive;

/** Not public, as a constructor that users could call would fix the list of counts for good. */
record Counts(
    long read,
    long nullKeys,
    long late,
    long arrivalResults,
    long reactiveResults,
    long cleanupResults,
    long residentRows,
    long spilledRows,
    long spilledBytes,
    long spillFileBytes,
    long peakMemoryBytes)
    implements StreamJoinStats {}
