package dev.weir.bench.soak;

import dev.weir.IoMode;
import dev.weir.Row;
import dev.weir.engine.Table;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/** One run: a resident join and two out of core follow a table that another process changes. */
final class Soak {
  /** Well above the 20 ms within which a reader must see another process's commit. */
  private static final long COMMIT_PAUSE_MILLIS = 100;

  private final Path table;
  private final History history;
  private final PrintStream out;
  private final Trend readers = new Trend("The joins' process");
  private final Trend writers = new Trend("The writer's process");
  private final Set<String> segments = new HashSet<>();
  private volatile long begunStep;
  private volatile long visibleStep;
  private volatile boolean stopped;

  Soak(Path table, History history, PrintStream out) {
    this.table = table;
    this.history = history;
    this.out = out;
  }

  /** Returns whether every checksum is right and nothing has grown. */
  boolean run(int seconds, int eventsPerSecond)
      throws IOException, InterruptedException, ExecutionException {
    history.load(table);
    boolean right;
    try (WriterProcess writer = new WriterProcess(table, history);
        AuditedJoin resident = join(IoMode.MMAP, true);
        AuditedJoin unordered = join(IoMode.DIRECT, false);
        AuditedJoin ordered = join(IoMode.READ, true)) {
      List<AuditedJoin> joins = List.of(resident, unordered, ordered);
      FutureTask<Long> changes = new FutureTask<>(() -> change(writer));
      new Thread(changes, "soak-changes").start();
      try {
        long start = System.nanoTime();
        for (int second = 1; second <= seconds && !changes.isDone(); second++) {
          joins.forEach(join -> join.run(eventsPerSecond / joins.size(), () -> visibleStep));
          sample(writer);
          if (second % 60 == 0) {
            System.err.printf("minute %d of %d%n", second / 60, seconds / 60);
          }
          TimeUnit.NANOSECONDS.sleep(start + TimeUnit.SECONDS.toNanos(second) - System.nanoTime());
        }
      } finally {
        stopped = true;
      }
      out.printf("%,d commits; %,d segment files seen%n", changes.get(), segments.size());
      joins.forEach(out::println);
      right = joins.stream().allMatch(AuditedJoin::isRight);
    }
    right &= endsAsTheModel();
    out.print(readers.toString() + writers);
    boolean flat = readers.grown().isEmpty() && writers.grown().isEmpty();
    out.printf(
        "Checksums: %s. Use of resources: %s.%n",
        right ? "right" : "WRONG", flat ? "flat" : "GROWS");
    return right && flat;
  }

  private AuditedJoin join(IoMode io, boolean ordered) throws IOException {
    return new AuditedJoin(table, io, ordered, history, () -> begunStep);
  }

  private long change(WriterProcess writer) throws IOException, InterruptedException {
    for (long step = 1; !stopped; step++) {
      begunStep = step;
      writer.commit(step);
      Thread.sleep(COMMIT_PAUSE_MILLIS);
      visibleStep = step;
    }
    return visibleStep;
  }

  private void sample(WriterProcess writer) throws IOException {
    readers.add(Gauge.sample(table));
    writers.add(writer.sample());
    Gauge.list(table)
        .map(File::getName)
        .filter(name -> name.endsWith(".seg"))
        .forEach(segments::add);
  }

  /** Verifies the table, and reads every key once. */
  private boolean endsAsTheModel() throws IOException {
    Audit audit = new Audit(history, () -> begunStep);
    try (Table last = Table.open(table)) {
      last.verify();
      for (long key = 0; key < history.rows(); key++) {
        List<Row> rows = last.get(key);
        Audit.Event event = audit.next(key, visibleStep);
        if (rows.isEmpty()) {
          audit.result(event, null);
        }
        rows.forEach(row -> audit.result(event, row));
      }
    }
    out.println("The last version: " + audit);
    return audit.isRight();
  }
}
