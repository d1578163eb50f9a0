package dev.weir.join.lookup;

import dev.weir.engine.internal.read.Partition;
import dev.weir.engine.internal.read.PartitionBuffer;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.IntFunction;
import org.agrona.concurrent.UnsafeBuffer;

/** The pages that a few events' keys lead to, for a {@link Probe} to search. */
final class Places {
  final int[] partitionNumbers = new int[Probe.WIDTH];
  final int[] pageIndexes = new int[Probe.WIDTH];
  final UnsafeBuffer[] buffers = new UnsafeBuffer[Probe.WIDTH];
  final int[] offsets = new int[Probe.WIDTH];
  final long[] addresses = new long[Probe.WIDTH];

  /** A bit for each event whose key is known not to begin the next page. */
  int closed;

  /** Asked only off the usual path, as a partition's object is one more cache miss. */
  private final IntFunction<Partition> partitions;

  /** {@code partitions} gives them by their numbers. */
  Places(IntFunction<Partition> partitions) {
    this.partitions = partitions;
  }

  Partition partition(int i) {
    return partitions.apply(partitionNumbers[i]);
  }

  /** Says that all pages from now on lie in this buffer. */
  void use(PartitionBuffer partition) {
    Arrays.fill(buffers, partition.buffer());
  }

  /** Finds the first {@code count} events' pages in the buffer that is in {@link #use}. */
  void findIn(PartitionBuffer partition, Events events, int count) throws IOException {
    long address = partition.buffer().addressOffset();
    for (int i = 0, event = events.first; i < count; i++, event++) {
      int pageIndex = events.floorIn(partition.separators(), event);
      int offset = partition.page(pageIndex);
      pageIndexes[i] = pageIndex;
      offsets[i] = offset;
      addresses[i] = address + offset;
    }
  }

  /** False only if the page after the {@code i}th event's cannot begin with its key. */
  boolean isOpenEnded(int i) {
    return (closed >>> i & 1) == 0;
  }
}
