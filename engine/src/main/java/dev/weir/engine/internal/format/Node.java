package dev.weir.engine.internal.format;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.weir.internal.ByteSink;
import dev.weir.internal.Varint;
import java.util.Arrays;
import org.agrona.DirectBuffer;

/**
 * A node of the B+-tree, decoded: a segment's <em>root</em>, whose children are partitions, or a
 * partition's <em>directory</em>, whose children are pages. Children lie end to end in the file.
 *
 * <pre>
 * for each child:  varint length, separator
 *                  varint its bytes in the file
 *                  varint the bytes of its pages once decoded
 *                  varint the bytes of the directory that ends it; 0 for a page
 *                  u32    CRC32C of that directory, or of the page as stored
 * </pre>
 *
 * A checksum lies in the parent, so a block that is intact but misplaced or stale fails it too.
 */
public final class Node {
  /** So that one long can hold a bit for each page of a partition. */
  public static final int MAX_PAGES = Long.SIZE;

  private static final int MIN_CHILD_OVERHEAD_BYTES = 8;
  private static final int FIELDS = 3;

  private final Separators separators;
  private int[] starts;
  private int[] fields;

  /** A node with room for {@code children} that take {@code storedBytes}; it grows if need be. */
  public Node(int children, int storedBytes) {
    separators =
        new Separators(children, Math.max(0, storedBytes - children * MIN_CHILD_OVERHEAD_BYTES));
    starts = new int[children + 1];
    fields = new int[children * FIELDS];
  }

  /** About the heap that {@code nodes} decoded nodes take together. */
  public static long memoryBytes(long nodes, long children, long storedBytes) {
    boolean longKeys = storedBytes > children * (MIN_CHILD_OVERHEAD_BYTES + 14);
    return nodes * 256 + children * (longKeys ? 28 : 20) + storedBytes;
  }

  public static void appendChild(
      ByteSink node, ByteSink separator, int bytes, int rawBytes, int directoryBytes, int crc) {
    node.putVarint(separator.length());
    node.put(separator.array(), 0, separator.length());
    node.putVarint(bytes);
    node.putVarint(rawBytes);
    node.putVarint(directoryBytes);
    node.buffer().putInt(node.claim(Integer.BYTES), crc, LITTLE_ENDIAN);
  }

  /** Becomes the node in these checked bytes, whose first child begins at {@code firstChild}. */
  public Node decode(DirectBuffer stored, int offset, int length, int firstChild) {
    separators.clear();
    starts[0] = firstChild;
    for (int at = offset, child = 0; at < offset + length; child++) {
      if (child + 1 == starts.length) {
        starts = Arrays.copyOf(starts, 2 * starts.length);
        fields = Arrays.copyOf(fields, starts.length * FIELDS);
      }
      int keyLength = Varint.get(stored, at);
      at += Varint.size(keyLength);
      separators.add(stored, at, keyLength);
      at += keyLength;
      int bytes = Varint.get(stored, at);
      at += Varint.size(bytes);
      starts[child + 1] = starts[child] + bytes;
      for (int field = 0; field < 2; field++) {
        fields[child * FIELDS + field] = Varint.get(stored, at);
        at += Varint.size(fields[child * FIELDS + field]);
      }
      fields[child * FIELDS + 2] = stored.getInt(at, LITTLE_ENDIAN);
      at += Integer.BYTES;
    }
    separators.seal();
    return this;
  }

  public Separators separators() {
    return separators;
  }

  public int count() {
    return separators.count();
  }

  /** Where a child begins in the file; for {@link #count}, where the last one ends. */
  public int start(int child) {
    return starts[child];
  }

  public int bytes(int child) {
    return starts[child + 1] - starts[child];
  }

  public int rawBytes(int child) {
    return fields[child * FIELDS];
  }

  public int directoryBytes(int child) {
    return fields[child * FIELDS + 1];
  }

  public int crc(int child) {
    return fields[child * FIELDS + 2];
  }

  /** Whether the page, or any page of the partition, is compressed. */
  public boolean isPacked(int child) {
    return bytes(child) - directoryBytes(child) != rawBytes(child);
  }
}
