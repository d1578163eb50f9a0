package dev.weir.live.internal.write;

import dev.weir.internal.Threads;
import dev.weir.live.internal.query.TableModel;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The one thread that writes. It applies all that waits, commits each table once, publishes, and
 * only then acknowledges: so a write shares its sync with those that came during the last one, and
 * no subscriber hears of a change that a crash could undo.
 */
public final class Sequencer implements AutoCloseable {
  private static final int MAX_WAITING_BYTES = 32 << 20;
  private static final int MAX_BATCH_BYTES = 4 << 20;
  private static final int WRITE_OVERHEAD_BYTES = 1000;

  /** How often tables that others write are looked at. */
  private static final long POLL_MILLIS = 20;

  /** Changes to one table's batch. */
  interface Work<T> {
    T run() throws IOException;
  }

  private record Job<T>(
      VersionedTable table,
      Work<T> work,
      @Nullable String position,
      int bytes,
      CompletableFuture<T> done) {
    /** Returns how to acknowledge it. */
    Runnable run() throws IOException {
      T result = work.run();
      return () -> done.complete(result);
    }
  }

  private final BlockingQueue<Job<?>> waiting = new LinkedBlockingQueue<>();
  private final Semaphore room = new Semaphore(MAX_WAITING_BYTES);
  private final Runnable publish;
  private final Consumer<Throwable> failures;
  private final Thread thread;
  private volatile boolean stopping;

  /** After a failure, of which {@code failures} is told, it takes no more writes. */
  public Sequencer(Runnable publish, Consumer<Throwable> failures) {
    this.publish = publish;
    this.failures = failures;
    thread = Threads.start("weir-live-writer", this::run);
  }

  /** Throws {@link RejectedExecutionException} if too many writes wait. */
  public CompletableFuture<Outcome> write(VersionedTable table, TableModel model, byte[] json) {
    Write write = new Write(json, model);
    int bytes = WRITE_OVERHEAD_BYTES + write.bytes;
    if (!room.tryAcquire(bytes)) {
      throw new RejectedExecutionException("too many writes are waiting; try again");
    }
    return submit(table, () -> table.apply(write), null, bytes);
  }

  synchronized <T> CompletableFuture<T> submit(
      VersionedTable table, Work<T> work, @Nullable String position, int bytes) {
    if (stopping) {
      throw new RejectedExecutionException("the server is stopping");
    }
    CompletableFuture<T> done = new CompletableFuture<>();
    waiting.add(new Job<>(table, work, position, bytes, done));
    return done;
  }

  private void run() {
    List<Job<?>> batch = new ArrayList<>();
    try {
      while (!stopping || !waiting.isEmpty()) {
        batch.clear();
        int bytes = 0;
        Job<?> job = waiting.poll(POLL_MILLIS, TimeUnit.MILLISECONDS);
        while (job != null) {
          batch.add(job);
          bytes += job.bytes();
          boolean full = batch.size() == VersionedTable.BATCH_WRITES || bytes > MAX_BATCH_BYTES;
          job = full ? null : waiting.poll();
        }
        List<Runnable> acknowledgements = commit(batch);
        publish.run();
        room.release(bytes);
        acknowledgements.forEach(Runnable::run);
      }
    } catch (IOException | InterruptedException | RuntimeException | Error e) {
      stop();
      waiting.drainTo(batch);
      batch.forEach(job -> job.done().completeExceptionally(e));
      failures.accept(e);
    }
  }

  private static List<Runnable> commit(List<Job<?>> batch) throws IOException {
    List<Runnable> acknowledgements = new ArrayList<>();
    Map<VersionedTable, @Nullable String> positions = new HashMap<>();
    for (Job<?> job : batch) {
      acknowledgements.add(job.run());
      positions.put(job.table(), job.position());
    }
    for (Map.Entry<VersionedTable, @Nullable String> table : positions.entrySet()) {
      table.getKey().commit(table.getValue());
    }
    return acknowledgements;
  }

  private synchronized void stop() {
    stopping = true;
  }

  /** Finishes the writes that wait. */
  @Override
  public void close() {
    stop();
    Threads.join(thread);
  }
}
