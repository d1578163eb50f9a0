package dev.weir.kafka.internal;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Merges a cursor's partitions by their messages' timestamps. A consumer gives a backlog in long
 * runs of one partition, after which a window would find the other partitions' rows late.
 */
final class TimeOrder {
  private final Cursor cursor;
  private final Map<Integer, Queue<ConsumerRecord<byte[], byte[]>>> fetched = new HashMap<>();

  /** The first message of each partition that has any. */
  private final Queue<ConsumerRecord<byte[], byte[]>> heads =
      new PriorityQueue<>(
          Comparator.<ConsumerRecord<?, ?>>comparingLong(ConsumerRecord::timestamp)
              .thenComparingInt(ConsumerRecord::partition));

  private Set<Integer> behind = Set.of();

  /** Whether the earliest message may be one that is still to be fetched. */
  private boolean starved;

  TimeOrder(Cursor cursor) {
    this.cursor = cursor;
  }

  /** Fetches more of the partitions that have run out. */
  void fetch(Duration wait) throws IOException {
    cursor.assignNewPartitions();
    cursor.restrictTo(partition -> of(partition).isEmpty());
    cursor.fetch(wait, true);
    for (ConsumerRecord<byte[], byte[]> message; (message = cursor.peek()) != null; cursor.take()) {
      Queue<ConsumerRecord<byte[], byte[]>> own = of(message.partition());
      if (own.isEmpty()) {
        heads.add(message);
      }
      own.add(message);
    }
    behind = cursor.behind();
    starved = behind.stream().anyMatch(partition -> of(partition).isEmpty());
  }

  private Queue<ConsumerRecord<byte[], byte[]>> of(int partition) {
    return fetched.computeIfAbsent(partition, absent -> new ArrayDeque<>());
  }

  /** The next message, or null if more must be fetched. */
  @Nullable ConsumerRecord<byte[], byte[]> peek() {
    return starved ? null : heads.peek();
  }

  /** Moves past the message that {@link #peek} gave. */
  void take() {
    int partition = heads.remove().partition();
    Queue<ConsumerRecord<byte[], byte[]>> own = of(partition);
    own.remove();
    if (own.isEmpty()) {
      starved = behind.contains(partition);
    } else {
      heads.add(own.element());
    }
  }
}
