package dev.weir.kafka.internal;

import dev.weir.internal.ByteSink;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;

/**
 * Sends each line that is written to it as a message with no key. Its {@code flush} returns once
 * the broker has acknowledged them all; {@code close} does not wait.
 */
public final class LineMessages extends OutputStream {
  private static final long BUFFER_BYTES = 4 << 20;

  private final Topic topic;
  private final Sender sender;
  private final ByteSink line = new ByteSink(256);

  public LineMessages(Topic topic) throws IOException {
    this.topic = topic;
    Sender.checkExists(topic);
    try {
      sender = new Sender(topic, BUFFER_BYTES, null);
    } catch (KafkaException e) {
      throw Problems.of(topic, e);
    }
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    int start = offset;
    for (int at = offset; at < offset + length; at++) {
      if (bytes[at] == '\n') {
        line.put(bytes, start, at - start);
        sender.send(new ProducerRecord<>(topic.name(), line.toArray()));
        line.clear();
        start = at + 1;
      }
    }
    line.put(bytes, start, offset + length - start);
    check();
  }

  @Override
  public void flush() throws IOException {
    try {
      sender.flush();
    } catch (KafkaException e) {
      throw Problems.of(topic, e);
    }
    check();
  }

  private void check() throws IOException {
    Exception failure = sender.failure();
    if (failure != null) {
      throw Problems.of(topic, failure);
    }
  }

  @Override
  public void close() {
    sender.close();
  }
}
