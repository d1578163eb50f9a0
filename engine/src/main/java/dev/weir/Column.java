package dev.weir;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A named column.
 *
 * @param sqlType the type that a typed source declared, such as {@code DECIMAL(10,2)}, or null.
 *     Tables keep it so that a typed sink can restore it; joins ignore it. {@code JSON PATH} marks
 *     a column that only copies a key's part from inside a JSON value, as {@code weir load --key
 *     user.id} makes: such columns come first, and writers of files leave them out.
 */
public record Column(String name, @Nullable String sqlType) {
  /** Checks that it has a name. */
  public Column {
    Objects.requireNonNull(name, "a column needs a name");
  }

  /** A column with no declared type. */
  public Column(String name) {
    this(name, null);
  }
}
