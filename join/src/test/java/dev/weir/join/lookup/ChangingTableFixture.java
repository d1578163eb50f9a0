package dev.weir.join.lookup;

import dev.weir.KeyBuilder;
import dev.weir.KeyType;
import dev.weir.engine.Table;
import dev.weir.engine.TableWriter;
import dev.weir.engine.internal.write.Geometry;
import dev.weir.join.JoinType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.provider.Arguments;

/** A small table for tests to change, with a list of its rows as their oracle. */
abstract class ChangingTableFixture {
  private static final List<KeyType> KEY = List.of(KeyType.INT, KeyType.INT);

  @TempDir Path path;
  final Random random = new Random(1);
  final List<List<String>> rows = new ArrayList<>();
  final Transcript transcript = new Transcript();

  @AfterEach
  void tableIsSound() throws IOException {
    try (Table table = Table.open(path)) {
      table.verify();
    }
  }

  /** Few keys, so that prefixes lose all their rows and gain new ones. */
  List<String> key() {
    int group = random.nextInt(4) == 0 ? random.nextInt(3) : random.nextInt(150);
    return List.of(Integer.toString(group), Integer.toString(random.nextInt(3)));
  }

  List<String> row(List<String> key) {
    return List.of(key.get(0), key.get(1), Master.noise(random, 1 + random.nextInt(40)));
  }

  void load(int count) throws IOException {
    Stream.generate(() -> row(key())).limit(count).forEach(rows::add);
    Master.load(path, KEY, rows, new Geometry(128, 4, 16 << 10));
  }

  TableWriter writer() throws IOException {
    return TableWriter.open(path);
  }

  static KeyBuilder encode(Table table, List<String> key) {
    KeyBuilder encoded = table.newKey();
    key.forEach(encoded::add);
    return encoded;
  }

  Master version() {
    return new Master(path, 2, List.copyOf(rows));
  }

  static void put(PolledLookupJoin join, Table table, int event, String... key) throws IOException {
    UnsafeBuffer payload = Transcript.payload(event);
    join.put(encode(table, List.of(key)), payload, 0, payload.capacity());
  }

  static Stream<Arguments> options() {
    List<Arguments> all = new ArrayList<>();
    for (Strategy strategy : Strategy.values()) {
      for (JoinType type : List.of(JoinType.LEFT, JoinType.SEMI)) {
        all.add(Arguments.of(strategy, type, true));
        all.add(Arguments.of(strategy, type, false));
      }
    }
    return all.stream();
  }
}
