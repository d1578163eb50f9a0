package dev.weir.join.adaptive;

import java.io.Flushable;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** The join's thread: takes arrivals, turns to the disk when all inputs stall, and cleans up. */
final class Driver {
  private static final int STEPS_BETWEEN_LOOKS = 256;
  private static final long LINGER_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
  private static final long FLUSH_EVERY_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  private final Phases phases;
  private final Inbox inbox;
  private final long stallNanos;
  private final Flushable output;
  private final Consumer<StreamJoinStats> publish;
  private long flushedAt = System.nanoTime();
  private long flushedProgress;

  Driver(
      Phases phases,
      Inbox inbox,
      long stallNanos,
      Flushable output,
      Consumer<StreamJoinStats> publish) {
    this.phases = phases;
    this.inbox = inbox;
    this.stallNanos = stallNanos;
    this.output = output;
    this.publish = publish;
  }

  void run() {
    try (phases) {
      while (!phases.retention.allEnded()) {
        awaitNews();
        arrive(inbox.take());
      }
      while (phases.work(STEPS_BETWEEN_LOOKS)) {
        inbox.throwIfFailed();
        report(false);
      }
      report(true);
    } catch (Throwable failure) {
      inbox.fail(failure);
    }
  }

  private void awaitNews() throws IOException, InterruptedException {
    inbox.linger(LINGER_NANOS);
    report(!inbox.hasNews());
    if (phases.hasWork() && !inbox.sleep(stallNanos)) {
      while (!inbox.hasNews() && phases.work(STEPS_BETWEEN_LOOKS)) {
        report(false);
      }
      report(true);
    }
    inbox.sleep(Long.MAX_VALUE);
  }

  private void arrive(Inbox.Batch[] batches) throws IOException {
    for (int input = 0; input < batches.length; input++) {
      int arrived = 0;
      for (byte[] tuple : batches[input].tuples) {
        phases.arrive(input, tuple);
        if (++arrived % STEPS_BETWEEN_LOOKS == 0) {
          inbox.throwIfFailed();
          report(false);
        }
      }
      if (batches[input].ended) {
        phases.retention.end(input);
      }
    }
    phases.dropAfterEnds();
  }

  private void report(boolean idle) throws IOException {
    if (idle || System.nanoTime() - flushedAt >= FLUSH_EVERY_NANOS) {
      StreamJoinStats stats = phases.stats();
      publish.accept(stats);
      if (stats.read() + stats.results() > flushedProgress) {
        output.flush();
        flushedProgress = stats.read() + stats.results();
      }
      flushedAt = System.nanoTime();
    }
  }
}
