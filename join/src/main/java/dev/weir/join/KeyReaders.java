package dev.weir.join;

import dev.weir.KeyBuilder;
import dev.weir.KeyColumn;
import dev.weir.Row;
import java.util.List;
import java.util.function.Function;

/** Takes keys and times from rows, where they are computed or have local spellings. */
@FunctionalInterface
public interface KeyReaders {
  /**
   * Makes a function that encodes one column of a row as a key of one part. A join calls each
   * function from one thread at a time. It may see a row more than once, and must then give the
   * same key. Its exceptions reach whoever gave the row.
   *
   * @param column the column's position in its input
   * @param key the part to encode, named {@code INPUT.COLUMN}
   */
  Function<Row, KeyBuilder> open(int input, int column, KeyColumn key);

  /** Reads the column's value as {@link KeyBuilder#add(Row, int)} does. */
  static KeyReaders standard() {
    return (input, column, key) -> {
      KeyBuilder builder = new KeyBuilder(List.of(key));
      return row -> builder.reset().add(row, column);
    };
  }
}
