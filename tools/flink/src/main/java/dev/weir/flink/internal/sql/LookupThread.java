package dev.weir.flink.internal.sql;

import dev.weir.flink.internal.table.Slots;
import dev.weir.flink.internal.table.Windows;
import dev.weir.internal.Threads;
import java.io.IOException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Answers the lookups of a task's own shards. It never waits for a batch, because Flink may send no
 * more until these are answered. Flink's capacity also bounds its queue.
 */
final class LookupThread implements AutoCloseable {
  private static final int REQUESTS_PER_POLL = 256;
  private static final long IDLE_NANOS = 1_000_000_000;

  private final Queue<Request> inbox = new ConcurrentLinkedQueue<>();
  private final Answers answers;
  private final Windows windows;
  private final Thread thread;
  private volatile boolean closed;
  private volatile @Nullable Throwable failure;

  LookupThread(Lookup lookup, Slots slots) throws IOException {
    answers = new Answers(lookup.rows());
    windows = new Windows(lookup.table(), slots, lookup.settings(), answers);
    thread = Threads.start("weir-lookup", this::run);
  }

  boolean serves(int slot) {
    return windows.serves(slot);
  }

  void submit(Request request) {
    inbox.add(request);
    LockSupport.unpark(thread);
    Throwable cause = failure;
    if (cause != null) {
      request.fail(cause);
    }
  }

  private void run() {
    try (windows) {
      while (!closed) {
        step();
      }
    } catch (Throwable e) {
      failure = e;
      if (!closed) {
        answers.fail(e);
        inbox.forEach(request -> request.fail(e));
      }
    }
  }

  private void step() throws IOException {
    Request next;
    for (int i = 0; i < REQUESTS_PER_POLL && (next = inbox.poll()) != null; i++) {
      answers.put(next, windows);
    }
    if (!windows.poll() && inbox.isEmpty()) {
      if (windows.isIdle()) {
        LockSupport.parkNanos(this, IDLE_NANOS);
      } else {
        windows.await();
      }
    }
  }

  /** Drops what still waits: Flink closes a function early only when its task has failed. */
  @Override
  public void close() {
    closed = true;
    thread.interrupt();
    Threads.join(thread);
  }
}
