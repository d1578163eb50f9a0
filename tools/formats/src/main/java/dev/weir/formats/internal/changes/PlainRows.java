package dev.weir.formats.internal.changes;

import dev.weir.Column;
import dev.weir.KeyBuilder;
import dev.weir.KeyColumn;
import dev.weir.KeyType;
import dev.weir.Row;
import dev.weir.RowBuilder;
import dev.weir.formats.internal.ColumnNames;
import dev.weir.formats.internal.KeyReader;
import dev.weir.formats.internal.RecordReader;
import dev.weir.formats.internal.Spellings;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Changes that are whole rows, perhaps with a column that marks the deletes. */
final class PlainRows implements Decoder {
  private static final Set<String> UPSERTS =
      Set.of("", "c", "i", "r", "u", "create", "insert", "read", "update", "upsert");
  private static final int MAX_UNKNOWN_VERBS = 10;
  private static final int MAX_VERB_CHARS = 40;

  private final Set<String> unknownVerbs = new HashSet<>();
  private final Target target;
  private final @Nullable Field op;
  private final @Nullable Field sequence;
  private final KeyBuilder key;
  private final RowBuilder values = new RowBuilder();
  private List<Column> mapped = List.of();

  /** For each of the table's columns, the source's, or -1. */
  private int[] sources = {};

  /** The columns that the user has yet to be told the source lacks. */
  private String lacking = "";

  /** A column, or a path into one. */
  private record Field(KeyReader finder, String name, int position) {
    static Field of(RecordReader reader, String name) throws IOException {
      KeyReader finder =
          KeyReader.of(reader, List.of(new KeyColumn(name, KeyType.TEXT)), Spellings.UNSETTLED);
      String found = finder.key().get(0).name();
      return new Field(
          finder, found, ColumnNames.find(finder.storedColumns(reader.columns()), found));
    }

    @Nullable String text(Row record) {
      return finder.storedRow(record).text(position);
    }
  }

  PlainRows(RecordReader reader, Target target, @Nullable String op, @Nullable String sequence)
      throws IOException {
    this.target = target;
    key = target.newKey();
    boolean empty = reader.columns().isEmpty();
    if (!empty) {
      KeyReader.of(reader, target.keyColumns(), Spellings.UNSETTLED); // Names a missing column.
    }
    this.op = op == null || empty ? null : Field.of(reader, op);
    this.sequence = sequence == null || empty ? null : Field.of(reader, sequence);
  }

  @Override
  public void apply(List<Column> columns, Row record, long line) throws IOException {
    if (columns.size() > mapped.size()) {
      map(columns);
    }
    values.reset();
    for (int source : sources) {
      if (source < 0) {
        values.addAbsent();
      } else {
        values.add(record, source);
      }
    }
    target.key(values.row(), key);
    Long number = sequence == null ? null : target.sequence(sequence.text(record));
    String verb = op == null ? "" : Objects.requireNonNullElse(op.text(record), "").strip();
    if (verb.equalsIgnoreCase("d") || verb.equalsIgnoreCase("delete")) {
      target.delete(key, number);
    } else {
      if (!lacking.isEmpty()) {
        target.notices.accept("lacks " + lacking + ", which will be null in the rows it upserts");
        lacking = "";
      }
      target.upsert(key, values.row(), number);
      if (unknownVerbs.size() < MAX_UNKNOWN_VERBS
          && !UPSERTS.contains(verb.toLowerCase(Locale.ROOT))) {
        noteUnknown(verb, line);
      }
    }
  }

  /** It may have been meant as a delete. */
  private void noteUnknown(String verb, long line) {
    String shown =
        verb.length() > MAX_VERB_CHARS ? verb.substring(0, MAX_VERB_CHARS) + "..." : verb;
    if (unknownVerbs.add(shown)) {
      target.notices.accept(
          "line %d: the op '%s' is taken as an upsert; only d and delete are deletes%s"
              .formatted(
                  line,
                  shown,
                  unknownVerbs.size() == MAX_UNKNOWN_VERBS ? " (no more ops will be named)" : ""));
    }
  }

  private void map(List<Column> columns) {
    Set<String> names = columns.stream().map(Column::name).collect(Collectors.toSet());
    int[] places = new int[columns.size()];
    for (int source = 0; source < places.length; source++) {
      Column column = columns.get(source);
      places[source] =
          op != null && op.name.equals(column.name())
              ? target.find(column.name(), names::contains)
              : target.findOrAdd(column, names::contains);
    }
    sources = new int[target.columns().size()];
    Arrays.fill(sources, -1);
    for (int source = 0; source < places.length; source++) {
      if (places[source] >= 0) {
        sources[places[source]] = source;
      }
    }
    if (mapped.isEmpty()) {
      lacking =
          IntStream.range(0, sources.length)
              .filter(column -> sources[column] < 0)
              .mapToObj(column -> "'" + target.columns().get(column).name() + "'")
              .collect(Collectors.joining(", "));
    }
    mapped = columns;
  }
}
