package dev.weir.bench.soak;

import dev.weir.IoMode;
import dev.weir.KeyBuilder;
import dev.weir.engine.Table;
import dev.weir.join.JoinType;
import dev.weir.join.lookup.LookupJoin;
import java.io.IOException;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;

/** A join that follows the table, with its events and their {@link Audit}. */
final class AuditedJoin implements AutoCloseable {
  private static final long MEMORY_BYTES = 16 << 20;
  private static final int HOT_KEYS = 1000;

  private final String name;
  private final int keys;
  private final Audit audit;
  private final LookupJoin<Audit.Event> join;
  private final SplittableRandom random = new SplittableRandom(1);

  AuditedJoin(Path path, IoMode io, boolean ordered, History history, LongSupplier begunStep)
      throws IOException {
    name = io + (ordered ? ", input order" : ", unordered");
    // Some keys are never in the table.
    keys = history.rows() + history.rows() / 16;
    audit = new Audit(history, begunStep);
    try (Table table = Table.open(path, io)) {
      join =
          LookupJoin.against(table)
              .type(JoinType.LEFT)
              .ordered(ordered)
              .memoryBytes(MEMORY_BYTES)
              .start((Audit.Event event, KeyBuilder key) -> key.add(event.key()), audit);
    }
  }

  /** Joins a burst, which fills the window as a steady trickle would not. Half of it is hot. */
  void run(int events, LongSupplier visibleStep) {
    for (int i = 0; i < events; i++) {
      long key = random.nextInt(i % 2 == 0 ? keys : HOT_KEYS);
      join.put(audit.next(key, visibleStep.getAsLong()));
    }
    join.barrier().join();
  }

  boolean isRight() {
    return audit.isRight();
  }

  @Override
  public String toString() {
    return "%s: %s; %,d table reads".formatted(name, audit, join.stats().tableReads());
  }

  @Override
  public void close() {
    join.close();
  }
}
