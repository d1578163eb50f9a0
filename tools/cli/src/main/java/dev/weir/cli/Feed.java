package dev.weir.cli;

import dev.weir.KeyBuilder;
import dev.weir.Row;
import dev.weir.formats.BadRecordHandler;
import dev.weir.formats.internal.KeyReader;
import dev.weir.formats.internal.ReadOptions;
import dev.weir.formats.internal.RecordReader;
import dev.weir.formats.internal.Source;
import dev.weir.internal.Threads;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A source that is parsed on its own thread, a few batches ahead of the one thread that takes them.
 * A failure arrives in its turn, after the records before it.
 */
final class Feed implements Closeable {
  /** A batch of ordinary records with its keys and indexes; or the buffers of input and output. */
  private static final long BATCH_BYTES = 512 << 10;

  private static final int MIN_BATCHES = 2;
  private static final int MAX_BATCHES = 8;

  private final RecordReader reader;
  private final BadRecordHandler badRecords;
  private final BlockingQueue<KeyedBatch> free = new ArrayBlockingQueue<>(MAX_BATCHES);
  private final BlockingQueue<KeyedBatch> filled = new ArrayBlockingQueue<>(MAX_BATCHES + 1);
  private final KeyedBatch end = new KeyedBatch();
  private final AtomicLong records = new AtomicLong();
  private volatile @Nullable Throwable failure;
  private @Nullable Thread parser;
  private @Nullable KeyedBatch held;
  private boolean ended;

  /** Opens the source and reads its columns. */
  Feed(Source source, ReadOptions options) throws IOException {
    reader = source.open(options);
    badRecords = options.badRecords();
  }

  /** The share of a budget that a feed and its command's writers take. */
  static long bytesWithin(long budgetBytes) {
    return (batches(budgetBytes) + 1) * BATCH_BYTES;
  }

  private static int batches(long budgetBytes) {
    return (int) Math.max(MIN_BATCHES, Math.min(MAX_BATCHES, budgetBytes / 32 / BATCH_BYTES));
  }

  /** After {@link #start}, only for what any thread may ask. */
  RecordReader reader() {
    return reader;
  }

  BadRecordHandler badRecords() {
    return badRecords;
  }

  /** A line for {@link Progress}. */
  String status(String verb, String noun) {
    return Progress.status(
        verb, reader.bytesRead(), reader.totalBytes(), Units.count(records.get(), noun));
  }

  /**
   * Starts to parse. The calling thread is unparked for each batch.
   *
   * @param keys makes the batches' keys, and belongs to the parser from now on; or null for none
   */
  void start(long budgetBytes, @Nullable KeyReader keys) {
    KeyBuilder key = new KeyBuilder(keys == null ? List.of() : keys.key());
    startParser(budgetBytes, keys == null ? null : row -> keys.read(row, key));
  }

  /** As {@link #start}, making no keys: a record is bad if a check throws a BadKeyException. */
  void startChecking(long budgetBytes, List<Consumer<Row>> checks) {
    KeyBuilder none = new KeyBuilder(List.of());
    startParser(
        budgetBytes,
        row -> {
          for (int i = 0; i < checks.size(); i++) {
            checks.get(i).accept(row);
          }
          return none;
        });
  }

  private void startParser(long budgetBytes, @Nullable Function<Row, KeyBuilder> keys) {
    for (int i = batches(budgetBytes); i > 0; i--) {
      free.add(new KeyedBatch());
    }
    Thread taker = Thread.currentThread();
    parser = Threads.start("weir-parser", () -> parse(keys, taker));
  }

  private void parse(@Nullable Function<Row, KeyBuilder> keys, Thread taker) {
    try (reader) {
      for (KeyedBatch batch = free.take(); reader.read(batch.records); batch = free.take()) {
        records.addAndGet(batch.records.size());
        try {
          if (keys == null) {
            batch.acceptAll();
          } else {
            batch.encodeKeys(reader, keys, badRecords);
          }
        } finally {
          filled.add(batch);
          LockSupport.unpark(taker);
        }
      }
    } catch (Throwable e) {
      failure = e;
    }
    filled.add(end);
    LockSupport.unpark(taker);
  }

  /** Whether {@link #next} would return at once. */
  boolean isReady() {
    return ended || !filled.isEmpty();
  }

  /**
   * Waits for the next batch, which is valid until this or {@link #recycle} is called; null at the
   * end.
   */
  @Nullable KeyedBatch next() throws IOException {
    recycle();
    try {
      KeyedBatch batch = ended ? end : filled.take();
      ended = batch == end;
      held = ended ? null : batch;
    } catch (InterruptedException e) {
      throw new InterruptedIOException("interrupted while reading " + reader.name());
    }
    Throwable thrown = ended ? failure : null;
    if (thrown instanceof IOException io) {
      throw io;
    } else if (thrown != null) {
      throw new IllegalStateException(thrown);
    }
    return held;
  }

  /** Gives the last batch back to the parser. */
  void recycle() {
    if (held != null) {
      free.add(held);
      held = null;
    }
  }

  /** Does not wait for the parser, which may be blocked on a pipe; it closes the reader itself. */
  @Override
  public void close() throws IOException {
    if (parser == null) {
      reader.close();
    } else {
      parser.interrupt();
    }
  }
}
