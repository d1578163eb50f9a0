package dev.weir.join.cascade;

import java.util.List;

/**
 * A batch join's counts at one moment. They lag while it runs, and are exact afterwards. Immutable.
 */
public sealed interface BatchJoinStats permits Counts {
  /** The inputs' names, in the order in which they are joined. */
  List<String> order();

  /** The rows taken from all inputs, without those refused for a bad key. */
  long read();

  /** The rows that a Bloom filter kept from a join. */
  long screened();

  /** The calls of the result handlers. */
  long results();

  /** All bytes written to spill files. */
  long spilledBytes();

  /** The most that this join has held of its budget. */
  long peakMemoryBytes();
}
