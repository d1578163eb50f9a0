/** The lookup join as a Flink operator, and tables in shards. */
@NullMarked
package dev.weir.flink;

import org.jspecify.annotations.NullMarked;
