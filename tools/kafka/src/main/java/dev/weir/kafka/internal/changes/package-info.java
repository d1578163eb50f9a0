/** Keeps a table up to date with a topic of changes. */
@NullMarked
package dev.weir.kafka.internal.changes;

import org.jspecify.annotations.NullMarked;
