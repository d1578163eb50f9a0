/** Kafka's clients as Weir uses them. Not for users: anything here may change. */
@NullMarked
package dev.weir.kafka.internal;

import org.jspecify.annotations.NullMarked;
