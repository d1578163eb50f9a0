package dev.weir.bench.soak;

import dev.weir.KeyColumn;
import dev.weir.KeyType;
import dev.weir.RowBuilder;
import dev.weir.Schema;
import dev.weir.engine.TableLoader;
import dev.weir.engine.TableWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * What the table holds after any step, by arithmetic alone. Step 0 loads the keys below {@code
 * rows}; each later step changes the keys that equal it modulo {@code period}, and deletes an
 * eighth of them until their next turn.
 */
record History(int rows, int period) {
  private static final int VALUE_BYTES = 96;

  /** The value of a key after a step, or null if it has no row. */
  byte @Nullable [] value(long key, long step) {
    long changed = Math.max(0, step - Math.floorMod(step - key, period));
    SplittableRandom random = new SplittableRandom((changed << 32) + key);
    if (key >= rows || random.nextInt(8) == 0) {
      return null;
    }
    byte[] value = new byte[VALUE_BYTES];
    random.nextBytes(value);
    return value;
  }

  void load(Path table) throws IOException {
    Schema schema = Schema.of(List.of("key", "value"), new KeyColumn("key", KeyType.INT));
    RowBuilder row = new RowBuilder();
    try (TableLoader loader = TableLoader.into(table, schema).memoryBytes(16 << 20).start()) {
      for (long key = 0; key < rows; key++) {
        byte[] value = value(key, 0);
        if (value != null) {
          loader.add(row.reset().add(key).add(value).row());
        }
      }
      loader.commit();
    }
  }

  void commit(long step, TableWriter writer) throws IOException {
    RowBuilder row = new RowBuilder();
    for (long key = step % period; key < rows; key += period) {
      byte[] value = value(key, step);
      if (value == null) {
        writer.delete(writer.newKey().add(key));
      } else {
        writer.upsert(row.reset().add(key).add(value).row());
      }
    }
    writer.commit(Long.toString(step));
  }
}
