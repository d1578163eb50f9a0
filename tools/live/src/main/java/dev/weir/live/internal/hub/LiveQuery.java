package dev.weir.live.internal.hub;

import dev.weir.engine.Table;
import dev.weir.live.internal.index.IndexClient;
import dev.weir.live.internal.query.LiveTable;
import dev.weir.live.internal.query.Query;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A query and what answers it.
 *
 * @param referrers finds the rows that look up a key of {@code master}
 */
public record LiveQuery(
    Query query,
    LiveTable table,
    @Nullable LiveTable master,
    IndexClient index,
    IndexClient referrers) {
  /** Over the published versions, for the caller to close. */
  View view() {
    return view(LiveTable::pin);
  }

  /** Over versions that the view takes over. */
  View view(Function<LiveTable, Table> pin) {
    return new View(this, pin.apply(table), master == null ? null : pin.apply(master));
  }
}
