/** The command line's Prometheus metrics. Not for users: anything here may change. */
@NullMarked
package dev.weir.kafka.internal.metrics;

import org.jspecify.annotations.NullMarked;
