package dev.weir.formats.internal;

import dev.weir.Column;
import dev.weir.Row;
import dev.weir.internal.ByteSink;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.agrona.DirectBuffer;

/**
 * A reusable run of encoded rows and their line numbers. It shares nothing with the reader that
 * filled it, so its owner may hand it to another thread. One thread uses it at a time.
 */
public final class RecordBatch {
  private final ByteSink bytes = new ByteSink(1024);
  private final Row row = new Row();
  private int[] offsets = new int[65];
  private long[] lines = new long[64];
  private int size;
  private List<Column> columns = List.of();

  /** An empty batch. */
  public RecordBatch() {}

  /** The number of rows. */
  public int size() {
    return size;
  }

  /** The reader's columns when it filled this batch. They cover every row here. */
  public List<Column> columns() {
    return columns;
  }

  /** A row, through one view that the next call moves. */
  public Row row(int index) {
    return row.wrap(bytes.buffer(), offset(index), length(index));
  }

  /** The line on which a record began, from 1; in a source without lines, its number. */
  public long line(int index) {
    return lines[Objects.checkIndex(index, size)];
  }

  /** With {@link #offset} and {@link #length}, a row's bytes. */
  public DirectBuffer buffer() {
    return bytes.buffer();
  }

  public int offset(int index) {
    return offsets[Objects.checkIndex(index, size)];
  }

  public int length(int index) {
    return offsets[index + 1] - offset(index);
  }

  /** For readers: removes all rows. */
  public void clear() {
    bytes.clear();
    size = 0;
  }

  /** For readers: names the rows' columns. The list must never change. */
  public void setColumns(List<Column> columns) {
    this.columns = columns;
  }

  /** For readers: appends a copy of a row. */
  public void add(Row row, long line) {
    bytes.put(row.buffer(), row.offset(), row.length());
    endRow(bytes.length(), line);
  }

  /** For encoding rows in place, each followed by {@link #endRow}. */
  ByteSink bytes() {
    return bytes;
  }

  void endRow(int end, long line) {
    if (size == lines.length) {
      lines = Arrays.copyOf(lines, 2 * size);
      offsets = Arrays.copyOf(offsets, 2 * size + 1);
    }
    lines[size++] = line;
    offsets[size] = end;
  }
}
