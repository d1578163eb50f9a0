package dev.weir.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.weir.Column;
import dev.weir.IoMode;
import dev.weir.KeyColumn;
import dev.weir.KeyType;
import dev.weir.Row;
import dev.weir.RowBuilder;
import dev.weir.Schema;
import dev.weir.TableException;
import dev.weir.ValueKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reads tables that version 1.0.0 wrote. Their files are never to be written again. */
class GoldenTablesTest {
  private static final Path GOLDEN = Path.of("src/test/resources/golden");
  private static final Schema PAIRS =
      Schema.of(List.of("id", "value"), new KeyColumn("id", KeyType.INT));

  @TempDir Path path;

  @Test
  void compressedPagesInSeveralSegments() throws IOException {
    List<List<String>> rows = new ArrayList<>();
    for (int id = -100; id < 100; id++) {
      rows.add(List.of("" + id, ("row " + id + " ").repeat(id == 0 ? 1000 : 10)));
    }
    copy("compressed");
    assertHolds(PAIRS, rows);
    try (Table table = Table.open(path)) {
      assertThat(table.info().segments()).isGreaterThan(1);
      assertThat(table.info().bytes()).isLessThan(table.info().decodedBytes() / 2);
    }
  }

  @Test
  void duplicatesKeepTheirLoadOrderAcrossSegments() throws IOException {
    List<List<String>> rows = new ArrayList<>();
    for (int id = 1; id <= 3; id++) {
      for (int copy = 700; copy > (id == 2 ? 0 : 698); copy--) {
        rows.add(List.of("" + id, "copy " + copy));
      }
    }
    copy("duplicates");
    assertHolds(PAIRS, rows);
  }

  @Test
  void emptyTableTakesARow() throws IOException {
    copy("empty");
    assertHolds(PAIRS, List.of());
    try (TableWriter writer = TableWriter.open(path)) {
      writer.upsert("1", "new");
      writer.commit();
    }
    assertHolds(PAIRS, List.of(List.of("1", "new")));
  }

  /** The delete of 0 is merged and remembered, that of 6 lies in a delta, and 300 in the log. */
  @Test
  void unmergedChangesKeepTheirSequencesAndCanBeMerged() throws IOException {
    List<List<String>> rows = new ArrayList<>(List.of(List.of("1", "delta"), List.of("2", "log")));
    for (int id = 7; id <= 300; id++) {
      rows.add(List.of("" + id, id < 300 ? "loaded" : "log"));
    }
    copy("changes");
    assertHolds(PAIRS, rows);
    try (Table table = Table.open(path)) {
      assertThat(table.commitNumber()).isEqualTo(5);
      assertThat(table.position()).contains("offset 42");
      assertThat(table.info().unmergedKeys()).isEqualTo(7);
    }
    try (TableWriter writer = TableWriter.open(path)) {
      for (int id : new int[] {0, 6, 300}) {
        Row late = new RowBuilder().add(id).add("late").row();
        assertThat(writer.upsert(writer.newKey().add(id), late, 49)).isFalse();
      }
      writer.compact();
    }
    assertHolds(PAIRS, rows);
  }

  @Test
  void nestedRangesShowNoHiddenEntry() throws IOException {
    copy("ranges");
    assertHolds(
        Schema.of(List.of("low", "high"), new KeyColumn("low", KeyType.INT)).withRanges("high"),
        List.of(List.of("1", "9"), List.of("2", "3"), List.of("20", "29")));
  }

  @Test
  void everyTypeOfKeyFindsEveryKindOfValue() throws IOException {
    String[] keys = {
      "ZÜRICH,-7,-1.5,1969-12-31,1969-12-31T23:59:59.5Z,10.0.0.1",
      "a\0\1,0,0,2000-02-29,2000-02-29T12:00:00Z,::1",
      "b,7,12.25,2024-01-01,2024-01-01T00:00:00.000000001Z,2001:db8::1"
    };
    copy("types");
    try (Table table = Table.open(path)) {
      table.verify();
      assertThat(table.schema().columns()).endsWith(new Column("value", "VARCHAR"));
      assertThat(table.schema().key())
          .startsWith(new KeyColumn("text", KeyType.TEXT).withIgnoreCase(true).withTrim(true));
      assertThat(table.info().rows()).isEqualTo(15);
      for (String key : keys) {
        assertThat(table.get((Object[]) key.split(",", -1)))
            .extracting(row -> row.kind(6) == ValueKind.ABSENT ? "" : row.kind(6) + spelling(row))
            .containsExactly("", "NULL42", "TEXT42", "JSON42", "BYTES42");
      }
    }
  }

  @Test
  void tooNewTableIsRefusedAndLeftAsItIs() throws IOException {
    copy("too-new");
    TableException read = catchThrowableOfType(TableException.class, () -> Table.open(path));
    TableException write = catchThrowableOfType(TableException.class, () -> TableWriter.open(path));
    assertThat(List.of(read.reason(), write.reason())).containsOnly(TableException.Reason.TOO_NEW);
    assertThat(read).hasMessageContaining("format version 1000");
    assertThat(path.resolve("manifest")).hasSameBinaryContentAs(GOLDEN.resolve("too-new/manifest"));
  }

  private static String spelling(Row row) {
    byte[] bytes = new byte[row.valueLength(6)];
    row.valueBuffer(6).getBytes(row.valueOffset(6), bytes);
    return new String(bytes, UTF_8);
  }

  private void copy(String name) throws IOException {
    for (Path file : Tables.files(GOLDEN.resolve(name))) {
      Files.copy(file, path.resolve(file.getFileName()));
    }
  }

  /** By a scan and by key, in every mode. The first column is the key. */
  private void assertHolds(Schema schema, List<List<String>> rows) throws IOException {
    for (IoMode mode : IoMode.values()) {
      try (Table table = Table.open(path, mode);
          Cursor cursor = table.cursor()) {
        table.verify();
        assertThat(table.schema()).isEqualTo(schema);
        assertThat(table.info().rows()).isEqualTo(rows.size());
        List<Row> scanned = new ArrayList<>();
        while (cursor.next()) {
          scanned.add(cursor.row().copy());
        }
        assertThat(scanned).hasToString(rows.toString());
        List<Row> found = new ArrayList<>();
        for (String key : rows.stream().map(row -> row.get(0)).distinct().toList()) {
          found.addAll(table.get(key));
        }
        assertThat(found).hasToString(rows.toString());
      }
    }
  }
}
