package dev.weir.cli;

import dev.weir.Row;
import dev.weir.formats.internal.OutputColumn;
import dev.weir.formats.internal.RecordWriter;
import dev.weir.internal.ByteSink;
import dev.weir.internal.Threads;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Formats and writes records on a thread of its own, so that the join's thread only copies rows.
 * That thread sees full batches alone: a slow or short stream is written by its caller. A failure
 * reaches the caller with a later batch, or with the next flush.
 */
final class BackgroundWriter implements RecordWriter {
  private static final int BATCHES = 4;
  private static final int BATCH_BYTES = 128 << 10;
  private static final long MIN_BUDGET_BYTES = 32 << 20;

  /** In place of a row's length. */
  private static final int NO_ROW = -1;

  private final RecordWriter target;

  /** A ring. A batch holds records; a record is its count of rows, then their lengths and bytes. */
  private final ByteSink[] batches = new ByteSink[BATCHES];

  private final Semaphore filled = new Semaphore(0);
  private final Semaphore free = new Semaphore(BATCHES - 1);
  private final @Nullable Row[] pair = new Row[2];
  private int filling;
  private @Nullable Thread thread;
  private volatile @Nullable Throwable failure;
  private volatile boolean closed;

  BackgroundWriter(RecordWriter target) {
    this.target = target;
    Arrays.setAll(batches, unused -> new ByteSink(BATCH_BYTES));
  }

  /** The share of a budget that such a writer takes, or 0 if it would not pay. */
  static long bytesWithin(long budgetBytes) {
    boolean pays =
        budgetBytes >= MIN_BUDGET_BYTES && Runtime.getRuntime().availableProcessors() > 1;
    return pays ? (long) BATCHES * BATCH_BYTES : 0;
  }

  @Override
  public void write(Row row) throws IOException {
    write(row, null);
  }

  @Override
  public void write(Row first, @Nullable Row second) throws IOException {
    pair[0] = first;
    pair[1] = second;
    write(pair);
  }

  @Override
  public void write(@Nullable Row[] rows) throws IOException {
    int bytes = Integer.BYTES;
    for (Row row : rows) {
      bytes += Integer.BYTES + (row == null ? 0 : row.length());
    }
    if (bytes > BATCH_BYTES / 2) {
      catchUp();
      target.write(rows);
      return;
    }
    if (batches[filling].length() + bytes > BATCH_BYTES) {
      handOver();
    }
    int at = batches[filling].claim(bytes);
    UnsafeBuffer to = batches[filling].buffer();
    to.putInt(at, rows.length);
    at += Integer.BYTES;
    for (Row row : rows) {
      to.putInt(at, row == null ? NO_ROW : row.length());
      at += Integer.BYTES;
      if (row != null) {
        to.putBytes(at, row.buffer(), row.offset(), row.length());
        at += row.length();
      }
    }
  }

  private void handOver() throws IOException {
    if (thread == null) {
      thread = Threads.start("weir-writer", this::run);
    }
    awaitFree(1);
    filled.release();
    filling = (filling + 1) % BATCHES;
    Threads.rethrow(failure);
  }

  /** Writes all records so far. The target is then the caller's to use. */
  private void catchUp() throws IOException {
    awaitFree(BATCHES - 1);
    free.release(BATCHES - 1);
    Threads.rethrow(failure);
    writeOut(batches[filling]);
    Threads.rethrow(failure);
  }

  private void awaitFree(int count) throws InterruptedIOException {
    try {
      if (!free.tryAcquire(count)) {
        free.acquire(count);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while writing");
    }
  }

  private void run() {
    for (int next = 0; ; next = (next + 1) % BATCHES) {
      filled.acquireUninterruptibly();
      if (closed) {
        return;
      }
      writeOut(batches[next]);
      free.release();
    }
  }

  /** Empties the batch. Nothing is written after a failure, so the output has no gap. */
  private void writeOut(ByteSink batch) {
    UnsafeBuffer from = batch.buffer();
    Row[] views = {};
    @Nullable Row[] rows = {};
    try {
      for (int at = 0, end = failure == null ? batch.length() : 0; at < end; ) {
        if (from.getInt(at) != rows.length) {
          rows = new Row[from.getInt(at)];
          views = new Row[rows.length];
          Arrays.setAll(views, unused -> new Row());
        }
        at += Integer.BYTES;
        for (int i = 0; i < rows.length; i++) {
          int length = from.getInt(at);
          at += Integer.BYTES;
          rows[i] = length == NO_ROW ? null : views[i].wrap(from, at, length);
          at += Math.max(0, length);
        }
        target.write(rows);
      }
    } catch (Throwable e) {
      failure = e;
    }
    batch.clear();
  }

  @Override
  public void setColumns(List<OutputColumn> columns) throws IOException {
    catchUp();
    target.setColumns(columns);
  }

  @Override
  public void flush() throws IOException {
    catchUp();
    target.flush();
  }

  @Override
  public void finish() throws IOException {
    catchUp();
    target.finish();
  }

  @Override
  public void close() throws IOException {
    closed = true;
    if (thread != null) {
      filled.release();
      Threads.join(thread);
    }
    target.close();
  }
}
