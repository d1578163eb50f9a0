package dev.weir.kafka.internal.join;

import dev.weir.Row;
import dev.weir.formats.Format;
import dev.weir.formats.internal.OutputColumn;
import dev.weir.formats.internal.RecordWriter;
import dev.weir.formats.internal.WriteOptions;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes each record at once, as a line of JSON in a single write. */
final class MessageWriter implements RecordWriter {
  private final RecordWriter json;

  MessageWriter(OutputStream lines, List<OutputColumn> columns) throws IOException {
    json =
        RecordWriter.open(lines, WriteOptions.of(Format.JSONL).withGrowingColumns(true), columns);
  }

  @Override
  public void write(Row row) throws IOException {
    write(row, null);
  }

  @Override
  public void write(Row first, @Nullable Row second) throws IOException {
    json.write(first, second);
    json.flush();
  }

  @Override
  public void write(@Nullable Row[] rows) throws IOException {
    json.write(rows);
    json.flush();
  }

  @Override
  public void setColumns(List<OutputColumn> columns) throws IOException {
    json.setColumns(columns);
  }

  @Override
  public void flush() {}

  @Override
  public void finish() {}

  @Override
  public void close() {}
}
