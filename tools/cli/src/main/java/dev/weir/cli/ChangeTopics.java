package dev.weir.cli;

import dev.weir.engine.TableWriter;
import dev.weir.formats.BadRecord;
import dev.weir.formats.BadRecordHandler;
import dev.weir.formats.internal.changes.ChangeStats;
import dev.weir.internal.Threads;
import dev.weir.kafka.internal.Topic;
import dev.weir.kafka.internal.changes.TopicApplier;
import dev.weir.kafka.internal.metrics.Metrics;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** The change topics that a command applies to its tables. */
final class ChangeTopics implements Closeable {
  private final KafkaOptions kafka;
  private final SourceOptions sources;
  private final BadRecordHandler bad;
  private final Outputs outputs;
  private final Console console;
  private final List<AutoCloseable> opened = new ArrayList<>();
  private final AtomicLong rejected = new AtomicLong();
  private final List<Runnable> stops = new ArrayList<>();
  private final CompletableFuture<Throwable> failed = new CompletableFuture<>();
  private final @Nullable Metrics metrics;

  /** Starts to serve metrics, if the user asked for them. */
  ChangeTopics(
      KafkaOptions kafka,
      SourceOptions sources,
      BadRecordHandler bad,
      Console console,
      Outputs outputs)
      throws IOException {
    this.kafka = kafka;
    this.sources = sources;
    this.bad = bad;
    this.outputs = outputs;
    this.console = console;
    metrics = kafka.serveMetrics(console);
  }

  @Nullable Metrics metrics() {
    return metrics;
  }

  /** An applier, which is closed with this. */
  TopicApplier open(String url, TableWriter writer, ChangeOptions options) throws IOException {
    Topic topic = kafka.input(url);
    TopicApplier applier =
        TopicApplier.from(topic)
            .untilEnd(kafka.untilEnd)
            .fromBeginning(options.fromBeginning)
            .nullMarkers(sources.nullMarkers)
            .badMessages(this::reject, this::syncRejects)
            .open(writer, options.to(writer, sources, console));
    opened.add(applier);
    if (metrics != null) {
      metrics.applier(topic, applier);
    }
    return applier;
  }

  private void reject(BadRecord change) throws IOException {
    bad.handle(change);
    rejected.incrementAndGet();
  }

  private void syncRejects() throws IOException {
    if (rejected.get() > 0) {
      outputs.syncRejects();
    }
  }

  /** How many changes were set aside. */
  long rejected() {
    return rejected.get();
  }

  /** Returns once the table has caught up with the topic, and follows it on a thread of its own. */
  @SuppressWarnings("try")
  void follow(String url, Path table, ChangeOptions options) throws IOException {
    TableWriter writer = TableWriter.open(table);
    opened.add(writer);
    TopicApplier applier = open(url, writer, options);
    try (Progress progress = new Progress(console, () -> status(applier))) {
      applier.catchUp();
    }
    console.notice(table + " has caught up with " + url + ": " + counts(applier));
    Thread thread = Threads.start("weir-applier", () -> run(applier));
    stops.add(
        () -> {
          applier.stop();
          Threads.join(thread);
        });
  }

  static String status(TopicApplier applier) {
    return "applying: " + counts(applier);
  }

  private static String counts(TopicApplier applier) {
    ChangeStats done = applier.stats();
    return Units.count(done.upserts(), "upsert") + ", " + Units.count(done.deletes(), "delete");
  }

  private void run(TopicApplier applier) {
    try {
      applier.run();
    } catch (Throwable e) {
      failed.complete(e);
    }
  }

  /** A join must not go on with a table that has stopped following. */
  void onFailure(Runnable action) {
    var unused = failed.thenRun(action);
  }

  /** Throws the failure of any that is followed. */
  void check() throws IOException {
    Threads.rethrow(failed.getNow(null));
  }

  /** Lets those that are followed commit and end. */
  void finish() throws IOException {
    stops.forEach(Runnable::run);
    check();
  }

  @Override
  public void close() {
    stops.forEach(Runnable::run);
    CloseHelper.closeAll(opened);
    CloseHelper.close(metrics);
  }
}
