package dev.weir.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Column;
import dev.weir.Duplicates;
import dev.weir.engine.Tables.Item;
import dev.weir.engine.Tables.ItemKey;
import dev.weir.engine.internal.io.Disk;
import dev.weir.engine.internal.write.ChangeWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** Makes random changes to a table and to a TreeMap, and keeps what each commit should hold. */
final class History {
  /** A few batches long, so that deltas and merges come all the time. */
  static final int LOG_BYTES = 1400;

  record Version(NavigableMap<ItemKey, List<Item>> rows, Optional<String> position) {}

  private final Random random;
  private final Map<Long, Version> versions = new ConcurrentHashMap<>();
  private final List<Item> loaded;
  private final NavigableMap<ItemKey, List<Item>> rows;
  private final Map<ItemKey, Long> sequences = new HashMap<>();
  private Optional<String> position = Optional.empty();
  private volatile long acknowledged;

  History(long seed, int loadedRows) {
    random = new Random(seed);
    loaded = Tables.items(random, loadedRows);
    // Its rows span segments.
    for (int i = 0; i < loadedRows / 4; i++) {
      loaded.add(new Item(new ItemKey("g2", 0), Tables.value(random)));
    }
    rows = Tables.model(loaded);
    versions.put(1L, new Version(new TreeMap<>(rows), position));
  }

  static TableWriter open(Path path, Disk disk) throws IOException {
    return new TableWriter(ChangeWriter.open(path, disk, Tables.TINY, LOG_BYTES));
  }

  void load(Path path, Disk disk) throws IOException {
    Tables.load(path, loaded, disk, Tables.TINY, 1 << 20, Duplicates.ALL);
    acknowledged = 1;
  }

  /** The last commit that has returned, or 0. */
  long acknowledged() {
    return acknowledged;
  }

  Version at(long commit) {
    return versions.get(commit);
  }

  /** Mostly a small batch; now and then one that bypasses the log, or spills. */
  void commit(TableWriter writer) throws IOException {
    int size = random.nextInt(20);
    for (int left = size == 0 ? 120 : size == 1 ? 20 : 1 + random.nextInt(5); left > 0; left--) {
      change(writer);
    }
    if (random.nextInt(25) == 0) {
      writer.addColumn(new Column("c" + acknowledged));
    }
    // The sequenced changes may all have been skipped, and an empty batch makes no commit.
    upsert(writer, Tables.key(random));
    boolean moves = random.nextBoolean();
    position = moves ? Optional.of("offset " + acknowledged) : position;
    versions.put(acknowledged + 1, new Version(new TreeMap<>(rows), position));
    long commit = moves ? writer.commit(position.orElseThrow()) : writer.commit();
    assertThat(commit).isEqualTo(acknowledged + 1);
    acknowledged = commit;
  }

  private void change(TableWriter writer) throws IOException {
    ItemKey key = Tables.key(random);
    int kind = random.nextInt(1000);
    if (kind == 0) {
      writer.deleteAll();
      rows.clear();
      sequences.clear();
    } else if (kind < 250) {
      upsert(writer, key);
    } else if (kind < 400) {
      writer.delete(key.encoded());
      rows.remove(key);
      sequences.remove(key);
    } else if (kind < 500) {
      assertThat(writer.get(key.encoded()).stream().map(Item::of).toList())
          .isEqualTo(rows.getOrDefault(key, List.of()));
    } else {
      changeInSequence(writer, key, kind < 750 ? new Item(key, Tables.value(random)) : null);
    }
  }

  private void upsert(TableWriter writer, ItemKey key) throws IOException {
    Item item = new Item(key, Tables.value(random));
    writer.upsert(item.row());
    rows.put(key, List.of(item));
    sequences.remove(key);
  }

  private void changeInSequence(TableWriter writer, ItemKey key, Item item) throws IOException {
    long sequence = random.nextInt(-5, 5);
    boolean fresh = sequence >= sequences.getOrDefault(key, Long.MIN_VALUE);
    assertThat(
            item == null
                ? writer.delete(key.encoded(), sequence)
                : writer.upsert(key.encoded(), item.row(), sequence))
        .isEqualTo(fresh);
    if (fresh) {
      sequences.put(key, sequence);
      rows.compute(key, (same, old) -> item == null ? null : List.of(item));
    }
  }

  /** Checks that a table is exactly one of the commits, and returns which. */
  long assertWhole(Table table) throws IOException {
    try (Table pinned = table.pin()) {
      Version expected = at(pinned.commitNumber());
      assertThat(Tables.dump(pinned)).isEqualTo(Tables.flatten(expected.rows));
      assertThat(pinned.position()).isEqualTo(expected.position);
      return pinned.commitNumber();
    }
  }

  /** Checks what a crash has left, and that a new writer can go on from there. */
  void assertRecovers(Path path, long acknowledgedThen) throws IOException {
    if (!Files.exists(path.resolve("manifest"))) {
      assertThat(acknowledgedThen).isZero();
      return;
    }
    try (Table table = Table.open(path)) {
      long commit = assertWhole(table);
      assertThat(commit).isGreaterThanOrEqualTo(acknowledgedThen);
      Item last = new Item(new ItemKey("z", 0), "after the crash");
      try (TableWriter writer = open(path, FailingDisk.never())) {
        writer.upsert(last.row());
        assertThat(writer.commit()).isEqualTo(commit + 1);
      }
      List<Item> expected = new ArrayList<>(Tables.flatten(at(commit).rows));
      expected.add(last);
      assertThat(Tables.dump(table)).isEqualTo(expected);
      table.verify();
    }
  }
}
