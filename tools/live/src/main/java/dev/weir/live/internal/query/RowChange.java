package dev.weir.live.internal.query;

import dev.weir.Row;
import dev.weir.engine.Changes;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A key whose row differs between two versions of a table. */
public record RowChange(Value key, @Nullable Row before, @Nullable Row after) {
  /** Where {@code changes} stands. */
  public static RowChange at(Changes changes, TableModel table) throws IOException {
    List<Row> before = changes.before();
    List<Row> after = changes.after();
    Value key = RowKeys.of(after.isEmpty() ? before.get(0) : after.get(0));
    if (before.size() > 1 || after.size() > 1) {
      throw RowKeys.repeated(table, key);
    }
    return new RowChange(
        key, before.isEmpty() ? null : before.get(0), after.isEmpty() ? null : after.get(0));
  }
}
