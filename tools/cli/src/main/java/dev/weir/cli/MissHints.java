package dev.weir.cli;

import dev.weir.Column;
import dev.weir.KeyType;
import dev.weir.Row;
import dev.weir.formats.internal.ColumnNames;
import dev.weir.formats.internal.JoinKeys;
import dev.weir.formats.internal.KeyReader;
import dev.weir.join.internal.hint.NearMisses;
import dev.weir.join.internal.hint.Remedy;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/** Samples a join's unmatched events, and words what {@link NearMisses} finds. */
final class MissHints {
  private static final int SHOWN_CHARS = 40;

  private final NearMisses misses = new NearMisses();
  private final KeyReader keys;
  private final int[] positions;

  /** Keeps {@code keys}, which no other thread may use. */
  MissHints(KeyReader keys, List<Column> streamColumns) {
    this.keys = keys;
    List<Column> stored = keys.storedColumns(streamColumns);
    boolean anyText = keys.key().stream().anyMatch(part -> part.type() == KeyType.TEXT);
    positions =
        keys.key().stream()
            .filter(part -> anyText)
            .mapToInt(part -> ColumnNames.indexOf(stored, part.name(), "the stream"))
            .toArray();
  }

  void missed(Row event) {
    if (positions.length == 0 || !misses.wantsNext()) {
      return;
    }
    Row row = keys.storedRow(event);
    for (int position : positions) {
      if (row.isNull(position)
          || row.valueLength(position) == 0
          || JoinKeys.isArray(row, position)) {
        return;
      }
    }
    misses.add(Arrays.stream(positions).mapToObj(at -> String.valueOf(row.text(at))).toList());
  }

  void report(JoinTable table, Console console) throws IOException {
    if (positions.length == 0 || console.isQuiet()) {
      return;
    }
    for (NearMisses.Finding found : misses.test(table.table())) {
      boolean escape = found.remedy() == Remedy.UNICODE_FORM;
      console.notice(
          "hint: %s of %s tested would match %s: %s is %s in %s"
              .formatted(
                  found.matched(),
                  Units.count(found.tested(), "unmatched key"),
                  advice(found.remedy(), table.isStored()),
                  shown(found.eventKey(), escape),
                  shown(found.tableKey(), escape),
                  table.name()));
    }
  }

  private static String advice(Remedy remedy, boolean stored) {
    String with = stored ? "if the table were loaded with " : "with ";
    return switch (remedy) {
      case TRIM -> with + "--trim";
      case IGNORE_CASE -> with + "--ignore-case";
      case TRIM_AND_IGNORE_CASE -> with + "--trim and --ignore-case";
      case INT_KEY -> with + "an int key (" + (stored ? "--key" : "--on") + " COL:int)";
      case UNICODE_FORM -> "in another Unicode form (bring both sides to NFC or NFKC)";
    };
  }

  /** Unicode forms look alike on a screen, so they are spelled out. */
  private static String shown(List<String> key, boolean escape) {
    String text = String.join("', '", key);
    StringBuilder shown = new StringBuilder("'");
    for (int point : text.codePoints().limit(SHOWN_CHARS).toArray()) {
      boolean odd = point < ' ' || (point > '~' && (escape || Character.isSpaceChar(point)));
      shown.append(odd ? "<U+%04X>".formatted(point) : Character.toString(point));
    }
    return shown + (text.codePointCount(0, text.length()) > SHOWN_CHARS ? "...'" : "'");
  }
}
