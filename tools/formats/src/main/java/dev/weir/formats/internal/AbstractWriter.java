package dev.weir.formats.internal;

import dev.weir.Row;
import dev.weir.RowBuilder;
import dev.weir.ValueKind;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** What all writers do alike. */
abstract class AbstractWriter implements RecordWriter {
  private final @Nullable Row[] pair = new Row[2];

  /** The columns' defaults as one row. In a column of numbers, a number stays one. */
  static Row defaultsOf(List<OutputColumn> columns) {
    RowBuilder defaults = new RowBuilder();
    for (OutputColumn column : columns) {
      String value = column.defaultValue();
      SqlType type = value == null ? null : SqlType.of(column.column().sqlType());
      if (value != null && type != null && type.isLiteral(value)) {
        byte[] literal = value.getBytes(StandardCharsets.UTF_8);
        defaults.add(ValueKind.JSON, new UnsafeBuffer(literal), 0, literal.length);
      } else {
        defaults.add(value);
      }
    }
    return defaults.row();
  }

  @Override
  public final void write(Row row) throws IOException {
    write(row, null);
  }

  @Override
  public final void write(Row first, @Nullable Row second) throws IOException {
    pair[0] = first;
    pair[1] = second;
    write(pair);
  }

  @Override
  public void setColumns(List<OutputColumn> columns) throws IOException {
    throw new IllegalStateException("this writer was opened with fixed columns");
  }

  @Override
  public void finish() throws IOException {
    flush();
  }

  @Override
  public void close() throws IOException {}
}
