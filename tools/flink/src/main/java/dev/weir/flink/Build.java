package dev.weir.flink;

import dev.weir.Duplicates;
import dev.weir.flink.internal.table.ShardList;
import java.io.Serializable;

/**
 * What the tasks of a {@link ShardedTable}'s build know of it.
 *
 * @param id the same in every attempt
 * @param layout as yet without its shards
 */
record Build(
    String path,
    String id,
    ShardList layout,
    int shards,
    Duplicates duplicates,
    long memoryBytes,
    String localDirectory)
    implements Serializable {}
