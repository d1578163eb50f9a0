/** The Flink connector, beside jobs that look each event up in RocksDB. */
@NullMarked
package dev.weir.bench.flink;

import org.jspecify.annotations.NullMarked;
