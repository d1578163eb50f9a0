package dev.weir.cli;

import dev.weir.Column;
import dev.weir.formats.internal.OutputColumn;
import dev.weir.formats.internal.RecordReader;
import dev.weir.formats.internal.RecordWriter;
import dev.weir.formats.internal.WriteOptions;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Opens what a join writes to, before any table is loaded, and later gives it its columns. */
final class JoinWriters {
  /** A destination that is open. */
  @FunctionalInterface
  interface Opened {
    RecordWriter writer(WriteOptions options, List<OutputColumn> columns) throws IOException;
  }

  /** Opens topics for a join that reads one. */
  @FunctionalInterface
  interface Topics {
    Opened open(Destination topic) throws IOException;
  }

  private final OutputOptions output;
  private final boolean header;
  private final Opened results;
  private final List<@Nullable Opened> unmatched = new ArrayList<>();

  /**
   * @param header whether the stream has one
   * @param background whether results take a {@link BackgroundWriter}
   */
  JoinWriters(
      OutputOptions output,
      List<StepOptions> steps,
      boolean header,
      boolean background,
      Outputs outputs,
      @Nullable Topics topics)
      throws IOException {
    this.output = output;
    this.header = header;
    Destination main = output.target;
    results =
        topics != null && main != null && main.isTopic()
            ? topics.open(main)
            : over(outputs.main(main), outputs, background);
    for (StepOptions step : steps) {
      Destination to = step.unmatched;
      if (to != null && topics != null && to.isTopic()) {
        unmatched.add(topics.open(to));
      } else {
        unmatched.add(to == null ? null : over(outputs.side(to), outputs, false));
      }
    }
  }

  private static Opened over(OutputStream stream, Outputs outputs, boolean background) {
    return (options, columns) -> {
      RecordWriter writer = RecordWriter.open(stream, options, columns);
      return outputs.keep(background ? new BackgroundWriter(writer) : writer);
    };
  }

  JoinOutput sink(RecordReader events, JoinSteps steps, List<OutputColumn> joined)
      throws IOException {
    List<Column> columns = events.columns();
    RecordWriter writer =
        results.writer(output.options(events.format(), events.columnsMayGrow()), joined);
    List<JoinOutput.Misses> misses = new ArrayList<>();
    for (JoinStep each : steps.list()) {
      Destination to = each.options().unmatched;
      Opened opened = unmatched.get(misses.size());
      RecordWriter missed = null;
      if (to != null && opened != null) {
        WriteOptions asTheyCame =
            WriteOptions.of(to.format(events.format()))
                .withHeader(header)
                .withEscapeFormulas(output.escapeFormulas)
                .withGrowingColumns(events.columnsMayGrow());
        missed = opened.writer(asTheyCame, OutputColumn.allOf(columns));
      }
      misses.add(new JoinOutput.Misses(missed, steps.hints(misses.size())));
    }
    return new JoinOutput(steps.list(), columns, writer, misses);
  }
}
