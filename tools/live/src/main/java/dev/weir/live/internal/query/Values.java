package dev.weir.live.internal.query;

import dev.weir.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One row, as conditions see it. */
public interface Values {
  @Nullable Value get(Field field);

  /** Reads each field when it is asked for, and so is valid only as long as the row. */
  static Values of(Row row) {
    return field -> field.read(row);
  }

  /**
   * Reads some fields of a table, given in the order of their numbers, now. Safe for any thread.
   */
  static Values copyOf(Row row, List<Field> fields) {
    @Nullable Value[] values =
        new Value[fields.isEmpty() ? 0 : fields.get(fields.size() - 1).number() + 1];
    for (Field field : fields) {
      values[field.number()] = field.read(row);
    }
    return field -> values[field.number()];
  }
}
