package dev.weir.flink.internal.sql;

import dev.weir.flink.internal.table.JoinSettings;
import dev.weir.flink.internal.table.TableVersion;
import java.io.Serializable;

/**
 * A planned lookup join, as it travels to its tasks.
 *
 * @param shuffled whether each task gets only the events of its own slots
 */
record Lookup(
    TableVersion table,
    JoinSettings settings,
    Condition condition,
    RowReader rows,
    boolean shuffled)
    implements Serializable {}
