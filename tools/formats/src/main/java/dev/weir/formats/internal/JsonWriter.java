package dev.weir.formats.internal;

import dev.weir.Row;
import dev.weir.ValueKind;
import dev.weir.internal.ByteSink;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes JSON Lines. A field that a record never had is left out. */
final class JsonWriter extends TextWriter {
  private final boolean growingColumns;
  private OutputColumn[] columns = {};
  private byte[][] names = {};
  private Row defaults = new Row();

  JsonWriter(OutputStream out, WriteOptions options, List<OutputColumn> columns) {
    super(out);
    growingColumns = options.growingColumns;
    use(columns);
  }

  @Override
  public void setColumns(List<OutputColumn> wider) throws IOException {
    if (!growingColumns) {
      super.setColumns(wider);
    }
    use(Writers.visible(wider));
  }

  private void use(List<OutputColumn> wanted) {
    columns = wanted.toArray(new OutputColumn[0]);
    defaults = defaultsOf(wanted);
    names = new byte[columns.length][];
    for (int i = 0; i < names.length; i++) {
      ByteSink name = new ByteSink(32);
      JsonText.putName(name, columns[i].column().name());
      names[i] = name.toArray();
    }
  }

  @Override
  public void write(@Nullable Row[] rows) throws IOException {
    text.putByte('{');
    int start = text.length();
    for (int i = 0; i < columns.length; i++) {
      Row row = rows[columns[i].row()];
      int position = row == null ? i : columns[i].position();
      Row from = row == null ? defaults : row;
      if (from.kind(position) != ValueKind.ABSENT) {
        if (text.length() > start) {
          text.putByte(',');
        }
        text.put(names[i], 0, names[i].length);
        JsonText.putValue(text, from, position);
      }
    }
    text.putByte('}');
    text.putByte('\n');
    drainIfFull();
  }
}
