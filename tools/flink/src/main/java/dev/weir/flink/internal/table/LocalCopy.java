package dev.weir.flink.internal.table;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A shard on local disk. The tasks of a process share it, and it stays for a while after the last
 * has left, so that a job that restarts need not copy it again. Safe for any thread.
 */
final class LocalCopy {
  private record Id(String table, Shard shard, String localDirectory) {}

  /** Guards each copy's count of users too. */
  private static final Map<Id, LocalCopy> COPIES = new HashMap<>();

  private final Id id;
  private final ReentrantLock fetching = new ReentrantLock();
  private volatile @Nullable Scratch files;
  private int users;

  private LocalCopy(Id id) {
    this.id = id;
  }

  /** The caller must {@link #release} it. */
  static LocalCopy acquire(String table, Shard shard, String localDirectory) {
    synchronized (COPIES) {
      LocalCopy copy = COPIES.computeIfAbsent(new Id(table, shard, localDirectory), LocalCopy::new);
      copy.users++;
      return copy;
    }
  }

  /** The shard's directory, once this or another thread has copied and checked all of it. */
  Path fetch() throws IOException {
    try {
      fetching.lockInterruptibly();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while waiting for a shard");
    }
    try {
      Scratch whole = files;
      if (whole == null) {
        whole = download();
        files = whole;
      }
      return whole.directory();
    } finally {
      fetching.unlock();
    }
  }

  private Scratch download() throws IOException {
    Scratch draft = new Scratch(id.localDirectory);
    try {
      new ShardStore(id.table).download(id.shard, draft.directory());
      return draft;
    } catch (IOException | RuntimeException e) {
      draft.close();
      throw e;
    }
  }

  /** Gives up the caller's hold once {@code retention} has passed. */
  void release(Duration retention) {
    if (retention.isZero()) {
      release();
    } else {
      CompletableFuture.delayedExecutor(retention.toMillis(), TimeUnit.MILLISECONDS)
          .execute(this::release);
    }
  }

  private void release() {
    synchronized (COPIES) {
      if (--users > 0) {
        return;
      }
      COPIES.remove(id);
    }
    Scratch whole = files;
    if (whole != null) {
      whole.close();
    }
  }
}
