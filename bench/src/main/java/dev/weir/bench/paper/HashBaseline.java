package dev.weir.bench.paper;

import static dev.weir.bench.paper.HashWindow.NONE;

import dev.weir.engine.internal.format.PageLayout;
import dev.weir.engine.internal.read.PartitionBuffer;
import dev.weir.internal.RowLayout;
import java.io.IOException;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The probe of MESHJOIN and of HYBRIDJOIN's family: each row of a partition searches H.
 *
 * <p>That never finds an absent key, so a key that is still in Q after its partition has been
 * probed leaves unmatched when it becomes the oldest.
 */
abstract class HashBaseline extends Baseline {
  final PartitionBuffer[] buffers;
  final HashWindow window;
  final @Nullable RowCache cache;

  private final int[] lastProbes;
  private int probes;
  private int[] hashes = new int[0];

  /** The window gets what the buffers and the cache leave. */
  HashBaseline(Setup setup, int bufferCount, long cacheBytes) {
    super(setup);
    buffers = newBuffers(bufferCount);
    charge((long) snapshot.partitions() * Integer.BYTES);
    lastProbes = new int[snapshot.partitions()];
    cache = cacheBytes == 0 ? null : new RowCache(this, cacheBytes);
    window = new HashWindow(this);
  }

  /** One iteration of the algorithm's loop, with a window that is not empty. */
  abstract void step() throws IOException;

  @Override
  void admit(DirectBuffer key, int keyLength, DirectBuffer payload, int length) throws IOException {
    while (window.isFull()) {
      iterate();
    }
    window.add(key, keyLength, payload, length, probes);
  }

  @Override
  public final void drain() throws IOException {
    while (!window.isEmpty()) {
      iterate();
    }
  }

  final void iterate() throws IOException {
    window.flush();
    step();
  }

  final int partitionOf(int key) throws IOException {
    return index.locate(window.tuples, Tuple.key(key), Tuple.keyLength(window.tuples, key));
  }

  final void probe(PartitionBuffer partition) throws IOException {
    for (int page = 0; page < partition.separators().count(); page++) {
      probe(partition, page);
    }
    lastProbes[partition.number()] = ++probes;
    retireAbsentKeys();
  }

  private void probe(PartitionBuffer partition, int pageIndex) throws IOException {
    UnsafeBuffer rows = partition.buffer();
    int page = partition.page(pageIndex);
    int count = PageLayout.count(rows, page);
    if (hashes.length < count) {
      hashes = new int[count];
    }
    for (int slot = 0; slot < count; slot++) {
      int entry = PageLayout.entry(rows, page, slot);
      int length = RowLayout.keyLength(rows, entry);
      hashes[slot] = HashWindow.hash(rows, RowLayout.keyOffset(entry, length), length);
    }
    window.prefetch(hashes, count);
    for (int slot = 0; slot < count; slot++) {
      int entry = PageLayout.entry(rows, page, slot);
      int length = RowLayout.keyLength(rows, entry);
      int first = window.remove(hashes[slot], rows, RowLayout.keyOffset(entry, length), length);
      if (first != NONE) {
        answerKey(first, partition, pageIndex, slot);
      }
    }
  }

  /** Answers all the events of a removed key, which the row at {@code slot} has found. */
  private void answerKey(int first, PartitionBuffer partition, int pageIndex, int slot)
      throws IOException {
    UnsafeBuffer tuples = window.tuples;
    UnsafeBuffer rows = partition.buffer();
    int page = partition.page(pageIndex);
    int key = Tuple.key(first);
    int keyLength = Tuple.keyLength(tuples, first);
    int end = endOfKey(rows, page, slot + 1, tuples, key, keyLength);
    boolean elsewhere =
        (pageIndex == 0 && slot == 0 && partitionOf(first) != partition.number())
            || (end == PageLayout.count(rows, page) && goesOn(partition, pageIndex, first));
    int events = 0;
    for (int event = first; event != NONE; event = window.free(event), events++) {
      int payload = Tuple.payload(tuples, event);
      int length = Tuple.payloadLength(tuples, event);
      if (elsewhere) {
        lookUp(tuples, Tuple.key(event), keyLength, tuples, payload, length);
      } else {
        answer(tuples, payload, length, rows, page, slot, end);
      }
    }
    if (!elsewhere && end == slot + 1) {
      matchedOnlyRow(rows, page, slot, events);
    }
  }

  private boolean goesOn(PartitionBuffer partition, int pageIndex, int key) throws IOException {
    int length = Tuple.keyLength(window.tuples, key);
    return pageIndex + 1 < partition.separators().count()
        ? partition.separators().startsWith(pageIndex + 1, window.tuples, Tuple.key(key), length)
        : index.startsWith(partition.number() + 1, window.tuples, Tuple.key(key), length);
  }

  /** So many events have matched a row that is the only one with its key. */
  void matchedOnlyRow(UnsafeBuffer rows, int page, int slot, int events) {}

  private void retireAbsentKeys() throws IOException {
    UnsafeBuffer tuples = window.tuples;
    for (int key = window.oldest();
        key != NONE && lastProbes[partitionOf(key)] > window.stamp(key);
        key = window.oldest()) {
      int length = Tuple.keyLength(tuples, key);
      int hash = HashWindow.hash(tuples, Tuple.key(key), length);
      for (int event = window.remove(hash, tuples, Tuple.key(key), length);
          event != NONE;
          event = window.free(event)) {
        done(tuples, Tuple.payload(tuples, event), Tuple.payloadLength(tuples, event), false);
      }
    }
  }
}
