package dev.weir.live.internal.query;

import dev.weir.engine.Table;
import dev.weir.engine.internal.read.Snapshot;
import dev.weir.engine.internal.read.SnapshotSource;
import java.util.UUID;

/** Names the content of a table. A table that is deleted and loaded again has another id. */
public record Version(UUID table, long commit) {
  public static Version of(Table table) {
    try (Snapshot snapshot = SnapshotSource.Access.retain(table)) {
      return new Version(snapshot.manifest().tableId(), snapshot.commit());
    }
  }

  @Override
  public String toString() {
    return table + "@" + commit;
  }
}
