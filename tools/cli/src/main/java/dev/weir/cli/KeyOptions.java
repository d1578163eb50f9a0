package dev.weir.cli;

import dev.weir.Column;
import dev.weir.Duplicates;
import dev.weir.KeyColumn;
import dev.weir.KeyType;
import dev.weir.formats.internal.KeyReader;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How a new table treats its keys. */
final class KeyOptions {
  @Option(names = "--ignore-case", description = "Match text keys in any letter case.")
  boolean ignoreCase;

  @Option(names = "--trim", description = "Ignore white space around text keys.")
  boolean trim;

  @Option(
      names = "--duplicates",
      paramLabel = "POLICY",
      description = "Which rows of a repeated key to load: all (default), first, last or error.")
  @Nullable Duplicates duplicates;

  /** A key part; without a type of its own, it takes the source's. */
  KeyColumn part(TypedName column, List<Column> columns) {
    KeyType type = column.type() != null ? column.type() : KeyReader.typeOf(columns, column.name());
    boolean text = type == KeyType.TEXT;
    return new KeyColumn(column.name(), type)
        .withIgnoreCase(ignoreCase && text)
        .withTrim(trim && text);
  }
}
