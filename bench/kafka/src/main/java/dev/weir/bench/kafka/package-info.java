/** Topic to topic, beside Kafka Streams. */
@NullMarked
package dev.weir.bench.kafka;

import org.jspecify.annotations.NullMarked;
