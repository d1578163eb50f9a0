package dev.weir.live.internal.write;

import static java.util.Objects.requireNonNull;

import dev.weir.Column;
import dev.weir.KeyColumn;
import dev.weir.Row;
import dev.weir.RowBuilder;
import dev.weir.Schema;
import dev.weir.engine.TableLoader;
import dev.weir.engine.TableWriter;
import dev.weir.live.internal.query.RowJson;
import dev.weir.live.internal.query.TableSpec;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** The writer of a table whose rows have versions. For one thread at a time. */
public final class VersionedTable implements Closeable {
  /** The most direct writes in one commit. */
  static final int BATCH_WRITES = 1000;

  private final TableWriter writer;
  private final int versionColumn;
  private final RowBuilder row = new RowBuilder();
  private long commit;
  private int written;

  private VersionedTable(TableWriter writer, TableSpec spec) throws IOException {
    this.writer = writer;
    Set<String> missing = new LinkedHashSet<>(spec.types().keySet());
    missing.add(TableSpec.VERSION);
    writer.schema().columns().forEach(column -> missing.remove(column.name()));
    missing.forEach(name -> writer.addColumn(new Column(name)));
    commit = writer.commit();
    versionColumn = writer.schema().indexOf(TableSpec.VERSION);
  }

  /** Creates the table if it has a key and does not exist, and adds the columns that it lacks. */
  public static VersionedTable open(TableSpec spec) throws IOException {
    if (!spec.key().isEmpty() && !Files.exists(spec.path())) {
      KeyColumn[] key =
          spec.key().stream()
              .map(name -> new KeyColumn(name, requireNonNull(spec.types().get(name))))
              .toArray(KeyColumn[]::new);
      Set<String> columns = new LinkedHashSet<>(spec.types().keySet());
      columns.add(TableSpec.VERSION);
      Schema schema = Schema.of(List.copyOf(columns), key);
      try (TableLoader loader =
          TableLoader.into(spec.path(), schema).memoryBytes(4 << 20).start()) {
        loader.commit();
      }
    }
    TableWriter writer = TableWriter.open(spec.path());
    try {
      return new VersionedTable(writer, spec);
    } catch (IOException | RuntimeException e) {
      CloseHelper.quietClose(writer);
      throw e;
    }
  }

  Optional<String> position() {
    return writer.position();
  }

  /** The version comes from the commit's number, so a key that is deleted never gets it again. */
  Outcome apply(Write write) throws IOException {
    return apply(write, (commit + 1) * BATCH_WRITES + written++);
  }

  Outcome apply(Write write, long leastVersion) throws IOException {
    List<Row> stored = writer.get(write.key);
    long current = stored.isEmpty() ? Write.ABSENT : RowJson.version(stored.get(0), versionColumn);
    if (write.expected != Write.ANY && write.expected != current) {
      return Outcome.of(false, current);
    } else if (write.deletes) {
      writer.delete(write.key);
      return Outcome.of(true, Write.ABSENT);
    }
    long version = Math.max(leastVersion, current + 1);
    writer.upsert(write.key, write.row(row, versionColumn, version));
    return Outcome.of(true, version);
  }

  /** A null position leaves the last one. */
  void commit(@Nullable String position) throws IOException {
    commit = position == null ? writer.commit() : writer.commit(position);
    written = 0;
  }

  @Override
  public void close() throws IOException {
    writer.close();
  }
}
