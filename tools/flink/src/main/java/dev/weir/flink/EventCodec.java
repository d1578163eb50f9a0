package dev.weir.flink;

import java.io.IOException;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * An event as it waits, in the window and in checkpoints: a byte of 1 and its timestamp, or a byte
 * of 0; then what its serializer writes. For one thread.
 */
final class EventCodec<E> {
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
    out.writeBoolean(event.hasTimestamp());
    if (event.hasTimestamp()) {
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
    if (in.readBoolean()) {
      stamped.setTimestamp(in.readLong());
    } else {
      stamped.eraseTimestamp();
    }
    return serializer.deserialize(in);
  }
}
