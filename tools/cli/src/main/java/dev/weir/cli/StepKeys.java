package dev.weir.cli;

import dev.weir.BadKeyException;
import dev.weir.Column;
import dev.weir.KeyBuilder;
import dev.weir.KeyColumn;
import dev.weir.Row;
import dev.weir.formats.internal.ColumnNames;
import dev.weir.formats.internal.JoinKeys;
import dev.weir.formats.internal.KeyReader;
import dev.weir.formats.internal.OutputColumn;
import dev.weir.formats.internal.RecordReader;
import dev.weir.formats.internal.Spellings;
import dev.weir.formats.internal.UnknownColumnException;
import dev.weir.join.lookup.LookupChain;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads one step's keys from the event, and from the columns that earlier steps have added under
 * the names that the output gives them. For one thread.
 */
final class StepKeys implements LookupChain.Keys {
  private final List<JoinStep> earlier;
  private final List<JoinKeys.Part> parts = new ArrayList<>();
  private final JoinKeys keys;
  private final @Nullable Row[] defaults;
  private final @Nullable Row[] filled;

  /** Make it before the stream's parser starts. */
  StepKeys(RecordReader stream, List<JoinStep> earlier, List<KeyColumn> key, Spellings spellings)
      throws IOException {
    this.earlier = List.copyOf(earlier);
    for (KeyColumn part : key) {
      parts.add(find(stream, part, spellings));
    }
    keys = new JoinKeys(parts);
    defaults = new Row[earlier.size() + 1];
    filled = new Row[defaults.length];
    for (int i = 0; i < earlier.size(); i++) {
      defaults[i + 1] = earlier.get(i).columns().defaults();
    }
  }

  private JoinKeys.Part find(RecordReader stream, KeyColumn part, Spellings spellings)
      throws IOException {
    List<OutputColumn> output = JoinOutput.columns(stream.columns(), earlier);
    List<Column> named = output.stream().map(OutputColumn::column).toList();
    String name = part.name();
    int end = name.length();
    int found = ColumnNames.find(named, name);
    while (found < 0 && (end = name.lastIndexOf('.', end - 1)) > 0) {
      found = ColumnNames.find(named, name.substring(0, end));
    }
    int row = found < 0 ? 0 : output.get(found).row();
    if (row > 0) {
      JoinTable table = earlier.get(row - 1).table();
      List<Column> columns = table.table().schema().columns();
      String own = columns.get(output.get(found).position()).name() + name.substring(end);
      KeyColumn inTable = part.withName(own);
      return new JoinKeys.Part(
          row, KeyReader.of(columns, table.name(), List.of(inTable), spellings));
    }
    try {
      return new JoinKeys.Part(0, KeyReader.of(stream, List.of(part), spellings));
    } catch (UnknownColumnException e) {
      if (found < 0 && !earlier.isEmpty() && !stream.columnsMayGrow()) {
        ColumnNames.indexOf(named, name, "the join so far"); // Throws, listing added columns too.
      }
      throw e;
    }
  }

  boolean needsOnlyTheEvent() {
    return parts.stream().allMatch(part -> part.row() == 0);
  }

  /**
   * Throws for an event whose own values make a bad key, so that it can be set aside whole before
   * any step gives a result for it. It takes this object's readers.
   */
  Consumer<Row> asCheck() {
    return asCheck((event, to) -> to);
  }

  /** As {@link #asCheck()}, with a limit that may refuse to supply another of an event's keys. */
  Consumer<Row> asCheck(BiFunction<Row, Supplier<KeyBuilder>, Supplier<KeyBuilder>> limit) {
    List<JoinKeys.Part> own = parts.stream().filter(part -> part.row() == 0).toList();
    JoinKeys ownKeys = new JoinKeys(own);
    Supplier<KeyBuilder> scratch = scratch(own);
    return event -> {
      filled[0] = event;
      ownKeys.read(filled, limit.apply(event, scratch));
    };
  }

  /** A builder whose errors name the columns that are read, not those of the table's key. */
  private static Supplier<KeyBuilder> scratch(List<JoinKeys.Part> of) {
    return new KeyBuilder(of.stream().map(part -> part.reader().key().get(0)).toList())::reset;
  }

  @Override
  public void read(@Nullable Row[] rows, Supplier<KeyBuilder> to) {
    for (int i = 0; i < filled.length; i++) {
      filled[i] = rows[i] != null ? rows[i] : defaults[i];
    }
    try {
      keys.read(filled, to);
    } catch (BadKeyException e) {
      throw explain(e);
    }
  }

  /** Reads the bad key again, for a message that says where its value came from. */
  private BadKeyException explain(BadKeyException failure) {
    try {
      keys.read(filled, scratch(parts));
      return failure;
    } catch (BadKeyException named) {
      String tables =
          parts.stream()
              .filter(part -> part.row() > 0)
              .map(part -> earlier.get(part.row() - 1).table().name())
              .distinct()
              .collect(Collectors.joining(" or "));
      return tables.isEmpty() ? named : new BadKeyException(tables + ": " + named.getMessage());
    }
  }
}
