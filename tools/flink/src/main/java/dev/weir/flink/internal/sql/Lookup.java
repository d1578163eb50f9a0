package dev.weir.flink.internal.sql;

import dev.weir.flink.internal.table.JoinSettings;
import dev.weir.flink.internal.table.TableVersion;
import java.io.Serializable;

/** A planned lookup join, as it travels to its tasks. */
record Lookup(TableVersion table, JoinSettings settings, Condition condition, RowReader rows)
    implements Serializable {}
