package dev.weir.kafka.internal.changes;

import static java.util.Objects.requireNonNull;

import dev.weir.kafka.internal.Clients;
import dev.weir.kafka.internal.Cursor;
import dev.weir.kafka.internal.Problems;
import dev.weir.kafka.internal.Topic;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * A cursor on the topic that a table is made from, which starts at the table's position and gives
 * the next one. For one thread at a time.
 */
public final class TableCursor implements AutoCloseable {
  private static final long BUFFER_BYTES = 4 << 20;

  private final Topic topic;
  private final Cursor cursor;
  private final String topicId;

  /**
   * Reaches the cluster. Nothing is read until it is told where to start.
   *
   * @param bounded whether it gives nothing past the ends that the partitions have now
   */
  public TableCursor(Topic topic, boolean bounded) throws IOException {
    this.topic = topic;
    Admin admin = Clients.admin(topic);
    try {
      // Asked first, so that the answer comes while the consumer starts.
      var described = admin.describeTopics(List.of(topic.name())).allTopicNames();
      cursor = Cursor.alone(topic, BUFFER_BYTES, bounded);
      try {
        topicId = idIn(described);
      } catch (IOException | RuntimeException e) {
        cursor.close();
        throw e;
      }
    } finally {
      admin.close(Duration.ZERO);
    }
  }

  private String idIn(Future<Map<String, TopicDescription>> described) throws IOException {
    try {
      return requireNonNull(described.get().get(topic.name())).topicId().toString();
    } catch (ExecutionException e) {
      throw Problems.of(topic, e);
    } catch (InterruptedException e) {
      throw new InterruptedIOException("interrupted while describing " + topic);
    }
  }

  /** Starts at the oldest messages that the topic still holds. */
  public void startAtBeginnings() {
    cursor.assign(cursor.beginnings());
  }

  /**
   * Starts at a table's position, or for null at the first message that the topic ever had.
   *
   * @throws LostPositionException if the topic does not go on from there
   */
  public void startAt(@Nullable String position) throws IOException {
    Map<TopicPartition, Long> stored = position == null ? Map.of() : offsetsIn(position);
    Map<TopicPartition, Long> starts = new HashMap<>();
    for (Map.Entry<TopicPartition, Long> first : cursor.beginnings().entrySet()) {
      TopicPartition partition = first.getKey();
      long next = stored.getOrDefault(partition, 0L);
      if (next < first.getValue() || next > cursor.ends().getOrDefault(partition, 0L)) {
        throw new LostPositionException(cursor.outOfRange(partition, next));
      }
      starts.put(partition, next);
    }
    cursor.assign(starts);
  }

  private Map<TopicPartition, Long> offsetsIn(String position) throws LostPositionException {
    StoredOffsets stored = StoredOffsets.parse(position);
    if (stored == null || !stored.topic().equals(topic.name())) {
      String other = stored == null ? "a source that is no topic" : "the topic " + stored.topic();
      throw new LostPositionException(topic + ": the table has followed " + other);
    } else if (!stored.topicId().equals(topicId)) {
      throw new LostPositionException(
          topic + ": the table has followed an earlier topic of that name, or another cluster's");
    }
    return stored.offsets();
  }

  public Cursor messages() {
    return cursor;
  }

  /** What to commit with the messages that were taken. */
  public String position() {
    return new StoredOffsets(topic.name(), topicId, cursor.positions()).position();
  }

  @Override
  public void close() {
    cursor.close();
  }
}
