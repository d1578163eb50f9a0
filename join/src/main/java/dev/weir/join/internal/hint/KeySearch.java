package dev.weir.join.internal.hint;

import dev.weir.BadKeyException;
import dev.weir.KeyBuilder;
import dev.weir.KeyColumn;
import dev.weir.KeyType;
import dev.weir.Row;
import dev.weir.Schema;
import dev.weir.engine.internal.read.MergedScan;
import dev.weir.engine.internal.read.Snapshot;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Looks for a key under any of its {@link Variants}, using the table's order as a trie: a spelling
 * is given up at the first prefix that no key has.
 */
final class KeySearch implements AutoCloseable {
  /** The search recurses for each character, and long text has too many spellings anyway. */
  private static final int MAX_KEY_CHARS = 256;

  /** No cursor, which would refuse {@link #exact}. */
  private final MergedScan scan = MergedScan.ofRows();

  private final Schema schema;
  private final List<KeyColumn> columns;
  private final KeyBuilder exact;
  private final Set<List<String>> absentPrefixes = new HashSet<>();
  private int seeksLeft;

  KeySearch(Snapshot snapshot, int maxSeeks) {
    scan.use(snapshot.layers());
    schema = snapshot.schema();
    columns = schema.key();
    exact = new KeyBuilder(columns.stream().map(c -> new KeyColumn(c.name(), c.type())).toList());
    seeksLeft = maxSeeks;
  }

  boolean isSpent() {
    return seeksLeft <= 0;
  }

  /** The table's spelling of a key that matches only with the remedy, or null if none is found. */
  @Nullable List<String> find(List<String> key, Remedy remedy) throws IOException {
    if (key.stream().mapToInt(String::length).sum() > MAX_KEY_CHARS) {
      return null;
    }
    List<String> stored = new ArrayList<>();
    List<List<Variants.Slot>> parts = new ArrayList<>();
    for (String value : key) {
      KeyColumn column = columns.get(parts.size());
      boolean text = column.type() == KeyType.TEXT;
      String part = text ? Variants.asStored(value, column.ignoreCase(), column.trim()) : value;
      stored.add(part);
      parts.add(
          text ? Variants.of(part, remedy) : List.of(new Variants.Slot(List.of(value), false)));
    }
    try {
      return new Walk(stored, parts).from(List.of(), 0, "") ? spellingFound(key.size()) : null;
    } catch (BadKeyException localSpellingOfADateOrNumber) {
      return null;
    }
  }

  private List<String> spellingFound(int parts) {
    Row row = new Row(schema).wrap(scan.buffer(), scan.entry(), scan.entryLength());
    return columns.stream().limit(parts).map(c -> String.valueOf(row.text(c.name()))).toList();
  }

  /** Whether a key has these values, the last of which need only begin its text. */
  private boolean hasPrefix(List<String> values) throws IOException {
    if (values.get(values.size() - 1).isEmpty()) {
      return true;
    } else if (isSpent() || absentPrefixes.contains(values)) {
      return false;
    }
    encode(values);
    int withoutTerminator = exact.length() - 1;
    if (!exact.isNull() && beginsAKey(withoutTerminator)) {
      return true;
    }
    absentPrefixes.add(values);
    return false;
  }

  private boolean hasKey(List<String> values) throws IOException {
    encode(values);
    return !exact.isNull() && beginsAKey(exact.length());
  }

  private boolean beginsAKey(int bytes) throws IOException {
    scan.seekPrefix(exact.buffer(), 0, bytes);
    return scan.next();
  }

  private void encode(List<String> values) {
    seeksLeft--;
    exact.reset();
    values.forEach(exact::add);
  }

  @Override
  public void close() {
    scan.close();
  }

  private static List<String> with(List<String> values, String next) {
    List<String> longer = new ArrayList<>(values);
    longer.add(next);
    return longer;
  }

  /** A depth-first walk over one key's spellings. It ends with the scan on the row it found. */
  private final class Walk {
    private final List<String> missed;
    private final List<List<Variants.Slot>> parts;

    Walk(List<String> missed, List<List<Variants.Slot>> parts) {
      this.missed = missed;
      this.parts = parts;
    }

    /** Goes on from the finished parts, and the {@code text} of the next one's earlier slots. */
    boolean from(List<String> finished, int slot, String text) throws IOException {
      if (finished.size() == parts.size()) {
        return !finished.equals(missed) && !isSpent() && hasKey(finished);
      }
      List<Variants.Slot> slots = parts.get(finished.size());
      if (slot == slots.size()) {
        return from(with(finished, text), 0, "");
      }
      Variants.Slot here = slots.get(slot);
      if (here.repeats()) {
        if (text.length() > MAX_KEY_CHARS || !hasPrefix(with(finished, text))) {
          return false;
        } else if (from(finished, slot + 1, text)) {
          return true;
        }
      }
      for (String choice : here.choices()) {
        boolean open =
            here.repeats()
                || here.choices().size() == 1
                || hasPrefix(with(finished, text + choice));
        if (open && from(finished, here.repeats() ? slot : slot + 1, text + choice)) {
          return true;
        }
      }
      return false;
    }
  }
}
