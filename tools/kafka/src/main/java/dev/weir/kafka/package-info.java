/** Kafka topics as the sources and sinks of joins, and as the source of a table's changes. */
@NullMarked
package dev.weir.kafka;

import org.jspecify.annotations.NullMarked;
