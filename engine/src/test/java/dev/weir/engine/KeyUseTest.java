package dev.weir.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.BadKeyException;
import dev.weir.KeyBuilder;
import dev.weir.KeyColumn;
import dev.weir.KeyType;
import dev.weir.Row;
import dev.weir.RowBuilder;
import dev.weir.Schema;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A key finds its rows or is refused, however it is given: it never misses in silence. */
class KeyUseTest {
  private static final KeyColumn NAME = new KeyColumn("name", KeyType.TEXT).withIgnoreCase(true);
  private static final KeyColumn ADDRESS = new KeyColumn("address", KeyType.IP);
  private static final Schema SCHEMA = Schema.of(List.of("name", "address"), NAME, ADDRESS);

  @TempDir Path path;

  @BeforeEach
  void load() throws IOException {
    try (TableLoader loader = TableLoader.into(path, SCHEMA).start()) {
      loader.add("a", "192.0.2.1");
      loader.commit();
    }
  }

  private static void assertRefused(ThrowingCallable... calls) {
    for (ThrowingCallable call : calls) {
      assertThatThrownBy(call).isInstanceOf(BadKeyException.class);
    }
  }

  @Test
  void getTakesBuildersBytesAndAddresses() throws IOException {
    try (Table table = Table.open(path)) {
      InetAddress address = InetAddress.getByAddress(new byte[] {(byte) 192, 0, 2, 1});
      assertThat(table.get(new byte[] {'a'}, address)).hasSize(1);
      assertThat(table.get(table.newKey().add("A"))).hasSize(1);
      assertThat(table.get(new KeyBuilder(List.of(NAME.withName("other"))).add("A"))).hasSize(1);
      assertRefused(table::get, () -> table.get(new char[] {'a'}));
    }
  }

  @Test
  void keyBuiltForOtherColumnsIsRefused() throws IOException {
    KeyBuilder exact =
        new KeyBuilder(List.of(NAME.withIgnoreCase(false), ADDRESS)).add("A").add("192.0.2.1");
    KeyBuilder longer =
        new KeyBuilder(List.of(NAME, ADDRESS, NAME)).add("a").add("192.0.2.1").add("a");
    Row row = new RowBuilder().add("A").add("192.0.2.1").row();
    try (Table table = Table.open(path);
        Cursor cursor = table.cursor();
        TableWriter writer = TableWriter.open(path)) {
      assertRefused(
          () -> table.get(exact),
          () -> table.get(longer),
          () -> cursor.seek(exact),
          () -> cursor.floor(exact, 0),
          () -> cursor.range(exact, null),
          () -> cursor.range(null, exact),
          () -> writer.upsert(exact, row),
          () -> writer.delete(exact));
    }
    try (TableLoader loader = TableLoader.into(path, SCHEMA).replace(true).start()) {
      assertRefused(() -> loader.add(exact, row));
    }
  }
}
