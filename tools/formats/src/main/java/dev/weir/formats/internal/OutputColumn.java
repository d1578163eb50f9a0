package dev.weir.formats.internal;

import dev.weir.Column;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column of the output, and where its values come from.
 *
 * @param column its name in the output, and its type
 * @param row which of the rows passed to {@link RecordWriter#write} holds the value
 * @param position the value's column in that row
 * @param defaultValue the value when that row is null; without one, the value is null
 */
public record OutputColumn(Column column, int row, int position, @Nullable String defaultValue) {
  /** A column with no default. */
  public OutputColumn(Column column, int row, int position) {
    this(column, row, position, null);
  }

  /** Every column of the first row, in a new list that the caller may add to. */
  public static List<OutputColumn> allOf(List<Column> columns) {
    List<OutputColumn> all = new ArrayList<>();
    for (Column column : columns) {
      all.add(new OutputColumn(column, 0, all.size()));
    }
    return all;
  }
}
