package dev.weir.cli;

import dev.weir.Column;
import dev.weir.Row;
import dev.weir.formats.internal.OutputColumn;
import dev.weir.formats.internal.RecordWriter;
import dev.weir.join.lookup.LookupChain;
import dev.weir.join.lookup.LookupSink;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** Writes what a chain gives, or a single join whose payloads are the events' rows. */
final class JoinOutput implements LookupSink, LookupChain.Sink {
  private final List<JoinStep> steps;
  private final RecordWriter results;
  private final Misses[] misses;
  private final long[] unmatchedEvents;
  private final Row event = new Row();
  private List<Column> streamColumns;

  /** Who is told of the events that one step did not match. */
  record Misses(@Nullable RecordWriter file, @Nullable MissHints hints) {}

  /** All writers were opened for {@code streamColumns}. */
  JoinOutput(
      List<JoinStep> steps, List<Column> streamColumns, RecordWriter results, List<Misses> misses) {
    this.steps = steps;
    this.streamColumns = streamColumns;
    this.results = results;
    this.misses = misses.toArray(new Misses[0]);
    unmatchedEvents = new long[steps.size()];
  }

  /** The stream's columns, and then those that each step adds. */
  static List<OutputColumn> columns(List<Column> stream, List<JoinStep> steps) {
    List<OutputColumn> columns = OutputColumn.allOf(stream);
    for (int i = 0; i < steps.size(); i++) {
      columns = steps.get(i).columns().after(columns, i + 1);
    }
    return columns;
  }

  /** Call it before a batch's events enter the join, as JSON records may bring new fields. */
  void expect(List<Column> columns) throws IOException {
    if (streamColumns.isEmpty() && !columns.isEmpty()) {
      throw new IOException("the stream begins with too many empty records to find its key");
    }
    widen(columns);
  }

  /** As {@link #expect}, for a join that finds its keys' columns late if need be. */
  void widen(List<Column> columns) throws IOException {
    if (columns.size() > streamColumns.size()) {
      streamColumns = columns;
      results.setColumns(columns(columns, steps));
      for (Misses each : misses) {
        if (each.file != null) {
          each.file.setColumns(OutputColumn.allOf(columns));
        }
      }
    }
  }

  @Override
  public void result(DirectBuffer payload, int offset, int length, @Nullable Row row)
      throws IOException {
    results.write(event.wrap(payload, offset, length), row);
  }

  @Override
  public void result(@Nullable Row[] rows) throws IOException {
    results.write(rows);
  }

  @Override
  public void done(DirectBuffer payload, int offset, int length, boolean matched)
      throws IOException {
    if (!matched) {
      missed(event.wrap(payload, offset, length), 0);
    }
  }

  @Override
  public void done(Row left, int unmatchedSteps) throws IOException {
    for (int rest = unmatchedSteps; rest != 0; rest &= rest - 1) {
      missed(left, Integer.numberOfTrailingZeros(rest));
    }
  }

  private void missed(Row row, int step) throws IOException {
    Misses to = misses[step];
    unmatchedEvents[step]++;
    if (to.hints != null) {
      to.hints.missed(row);
    }
    if (to.file != null) {
      to.file.write(row);
    }
  }

  /** Each table's name, and how many events it did not match. */
  List<Map<String, Object>> unmatchedByTable() {
    List<Map<String, Object>> tables = new ArrayList<>();
    for (JoinStep each : steps) {
      long unmatched = unmatchedEvents[tables.size()];
      tables.add(new TreeMap<>(Map.of("table", each.table().name(), "unmatched", unmatched)));
    }
    return tables;
  }

  void reportHints(Console console) throws IOException {
    for (int step = 0; step < misses.length; step++) {
      MissHints hints = misses[step].hints;
      if (hints != null) {
        hints.report(steps.get(step).table(), console);
      }
    }
  }
}
