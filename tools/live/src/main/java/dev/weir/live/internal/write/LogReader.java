package dev.weir.live.internal.write;

import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Reads a topic on from a table's position. For one thread at a time, but for {@link #wakeUp}. */
final class LogReader implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(15);
  private static final long PARTITIONS_NANOS = TimeUnit.SECONDS.toNanos(5);

  private final String topic;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final Map<Integer, Long> next = new HashMap<>();
  private long assignedNanos;

  LogReader(String topic, Map<String, Object> settings, Map<Integer, Long> offsets) {
    this.topic = topic;
    next.putAll(offsets);
    Map<String, Object> all = new HashMap<>(Map.of("max.poll.records", 2000));
    all.putAll(settings);
    all.put("enable.auto.commit", false);
    all.put("allow.auto.create.topics", false);
    all.put("isolation.level", "read_committed");
    // Events that have expired unread must not be passed over in silence.
    all.put("auto.offset.reset", "none");
    consumer = new KafkaConsumer<>(all, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  /** The offsets at which the topic ends now. */
  Map<TopicPartition, Long> ends() throws IOException {
    assign();
    Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment(), TIMEOUT);
    for (Map.Entry<TopicPartition, Long> end : ends.entrySet()) {
      if (offset(end.getKey()) > end.getValue()) {
        throw new IOException(
            "the table has read past the end of " + end.getKey() + ": was it made anew?");
      }
    }
    return ends;
  }

  boolean hasReached(Map<TopicPartition, Long> ends) {
    return ends.entrySet().stream().allMatch(end -> offset(end.getKey()) >= end.getValue());
  }

  private long offset(TopicPartition partition) {
    return next.getOrDefault(partition.partition(), 0L);
  }

  private void assign() throws IOException {
    List<TopicPartition> partitions =
        consumer.partitionsFor(topic, TIMEOUT).stream()
            .map(info -> new TopicPartition(topic, info.partition()))
            .toList();
    if (partitions.isEmpty()) {
      throw new IOException("there is no such topic");
    } else if (partitions.size() != consumer.assignment().size()) {
      consumer.assign(partitions);
      partitions.forEach(partition -> consumer.seek(partition, offset(partition)));
    }
    assignedNanos = System.nanoTime();
  }

  ConsumerRecords<byte[], byte[]> poll() throws IOException {
    try {
      if (System.nanoTime() - assignedNanos > PARTITIONS_NANOS) {
        assign();
      }
    } catch (org.apache.kafka.common.errors.TimeoutException brokerIsAway) {
      assignedNanos = System.nanoTime();
    }
    try {
      ConsumerRecords<byte[], byte[]> records = consumer.poll(Duration.ofMillis(200));
      consumer.assignment().forEach(each -> next.put(each.partition(), consumer.position(each)));
      return records;
    } catch (OffsetOutOfRangeException e) {
      throw new IOException(
          "the events that the table needs next are gone: " + e.offsetOutOfRangePartitions(), e);
    }
  }

  /** What has been polled so far. */
  String position() {
    return Offsets.format(topic, next);
  }

  /** Makes a call that waits throw {@link WakeupException}. */
  void wakeUp() {
    consumer.wakeup();
  }

  @Override
  public void close() {
    consumer.close(CloseOptions.timeout(Duration.ZERO));
  }
}
