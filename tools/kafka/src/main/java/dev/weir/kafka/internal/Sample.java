package dev.weir.kafka.internal;

import dev.weir.formats.internal.JsonMessages;
import dev.weir.formats.internal.RecordBatch;
import dev.weir.formats.internal.Source;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** Reads the newest messages of a topic, as far as they are JSON objects. */
public final class Sample {
  private static final int MESSAGES_PER_PARTITION = 1000;
  private static final int MAX_BYTES = 4 << 20;

  /**
   * Messages that bring more are left out, as they would use up the columns that ordinary messages
   * need.
   */
  private static final int MAX_FIELDS = 4096;

  /** A message with no more new fields than this is ordinary, and may go as far again. */
  private static final int FEW_FIELDS = 256;

  private static final Duration WAIT = Duration.ofMillis(100);

  private Sample() {}

  public static Source of(Topic topic) throws IOException {
    ByteArrayOutputStream lines = new ByteArrayOutputStream();
    JsonMessages json = new JsonMessages(topic.toString(), List.of());
    RecordBatch scratch = new RecordBatch();
    try (Cursor cursor = Cursor.alone(topic, MAX_BYTES, true)) {
      Map<TopicPartition, Long> starts = new HashMap<>(cursor.beginnings());
      cursor.ends().forEach((at, end) -> starts.merge(at, end - MESSAGES_PER_PARTITION, Math::max));
      cursor.assign(starts);
      long deadline = System.nanoTime() + Clients.firstContact(topic).toNanos();
      while (!cursor.hasReachedEnds() && lines.size() < MAX_BYTES && System.nanoTime() < deadline) {
        cursor.fetch(WAIT, true);
        for (ConsumerRecord<byte[], byte[]> message; (message = cursor.peek()) != null; ) {
          scratch.clear();
          int known = json.columns().size();
          if (message.value() != null && json.add(message.value(), 0, scratch) == null) {
            int fields = json.columns().size();
            if (fields <= (fields - known <= FEW_FIELDS ? 2 * MAX_FIELDS : MAX_FIELDS)) {
              addLine(message.value(), lines);
            } else {
              json.keepColumns(known);
            }
          }
          cursor.take();
        }
      }
    } catch (KafkaException e) {
      throw Problems.of(topic, e);
    }
    return Source.stream(topic.toString(), new ByteArrayInputStream(lines.toByteArray()));
  }

  /** In sound JSON a line ending is white space. */
  private static void addLine(byte[] object, ByteArrayOutputStream lines) {
    for (int i = 0; i < object.length; i++) {
      object[i] = object[i] == '\n' || object[i] == '\r' ? (byte) ' ' : object[i];
    }
    lines.writeBytes(object);
    lines.write('\n');
  }
}
