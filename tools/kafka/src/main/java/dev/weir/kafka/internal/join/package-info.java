/** Joins a topic with tables, at least once or exactly once. */
@NullMarked
package dev.weir.kafka.internal.join;

import org.jspecify.annotations.NullMarked;
