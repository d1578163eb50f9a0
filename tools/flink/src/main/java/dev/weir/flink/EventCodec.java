package dev.weir.flink;

import java.io.IOException;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * An event as it waits, in the window and in checkpoints: a byte that tells of its timestamp,
 * perhaps the timestamp, and then what its serializer writes. For one thread.
 */
final class EventCodec<E> {
  private static final int NO_TIME = 0;
  private static final int TIME = 1;

  /** Sources stamp events that have no time with the least long, which need not take 8 bytes. */
  private static final int LEAST_TIME = 2;

  private final TypeSerializer<E> serializer;
  private final DataOutputSerializer out = new DataOutputSerializer(256);
  private final UnsafeBuffer encoded = new UnsafeBuffer(out.getSharedBuffer());
  private final DataInputDeserializer in = new DataInputDeserializer();
  private byte[] copy = new byte[256];

  EventCodec(TypeSerializer<E> serializer) {
    this.serializer = serializer;
  }

  /** Returns its length in {@link #encoded}. */
  int encode(StreamRecord<E> event) throws IOException {
    out.clear();
    if (event.getTimestamp() == Long.MIN_VALUE) {
      out.writeByte(event.hasTimestamp() ? LEAST_TIME : NO_TIME);
    } else {
      out.writeByte(TIME);
      out.writeLong(event.getTimestamp());
    }
    serializer.serialize(event.getValue(), out);
    if (encoded.byteArray() != out.getSharedBuffer()) {
      encoded.wrap(out.getSharedBuffer());
    }
    return out.length();
  }

  DirectBuffer encoded() {
    return encoded;
  }

  /** Returns a new event, and gives its timestamp, or its lack of one, to {@code stamped}. */
  E decode(DirectBuffer payload, int offset, int length, StreamRecord<?> stamped)
      throws IOException {
    if (length > copy.length) {
      copy = new byte[Math.max(length, 2 * copy.length)];
    }
    payload.getBytes(offset, copy, 0, length);
    in.setBuffer(copy, 0, length);
    switch (in.readByte()) {
      case TIME -> stamped.setTimestamp(in.readLong());
      case LEAST_TIME -> stamped.setTimestamp(Long.MIN_VALUE);
      default -> stamped.eraseTimestamp();
    }
    return serializer.deserialize(in);
  }
}
