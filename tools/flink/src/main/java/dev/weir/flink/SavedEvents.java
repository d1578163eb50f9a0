package dev.weir.flink;

import static org.apache.flink.api.common.typeutils.TypeSerializerSnapshotSerializationUtil.readSerializerSnapshot;
import static org.apache.flink.api.common.typeutils.TypeSerializerSnapshotSerializationUtil.writeSerializerSnapshot;

import dev.weir.flink.internal.table.Slots;
import dev.weir.flink.internal.table.TableVersion;
import dev.weir.flink.internal.table.Windows;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.agrona.DirectBuffer;
import org.agrona.ExpandableArrayBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.apache.flink.api.common.state.BroadcastState;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSchemaCompatibility;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.StateMigrationException;
import org.apache.flink.util.function.ThrowingConsumer;

/**
 * The waiting events in a checkpoint: chunks in which each has a 4-byte length and then its bytes
 * from the window, undecoded. With a sharded table they are keyed by slot, and so follow their
 * shards on rescaling; otherwise any task can take any chunk.
 *
 * <p>Flink's state holds them only while a checkpoint begins. Keys are not saved: a restored event
 * enters like a new one, so the table and the event's class may have changed.
 */
final class SavedEvents<E> {
  private static final int FORMAT = 1;
  private static final int CHUNK_BYTES = 64 << 10;
  private static final String HEADER = "header";

  private final TableVersion table;
  private final TypeSerializer<E> serializer;
  private final Slots slots;
  private final Consumer<Object> selectKey;
  private final BroadcastState<String, byte[]> header;
  private final ListState<byte[]> chunks;

  /** {@code selectKey} sets the operator's current key. */
  SavedEvents(
      StateInitializationContext context,
      TableVersion table,
      TypeSerializer<E> serializer,
      Slots slots,
      Consumer<Object> selectKey)
      throws Exception {
    this.table = table;
    this.serializer = serializer;
    this.slots = table.isSharded() ? slots : new Slots(0, 0);
    this.selectKey = selectKey;
    BytePrimitiveArraySerializer bytes = BytePrimitiveArraySerializer.INSTANCE;
    header =
        context
            .getOperatorStateStore()
            .getBroadcastState(
                new MapStateDescriptor<>("weir-header", StringSerializer.INSTANCE, bytes));
    ListStateDescriptor<byte[]> events = new ListStateDescriptor<>("weir-events", bytes);
    chunks =
        table.isSharded()
            ? context.getKeyedStateStore().getListState(events)
            : context.getOperatorStateStore().getListState(events);
  }

  /** Puts the waiting events into Flink's state, until {@link #clear}. */
  void save(Windows windows) throws Exception {
    DataOutputSerializer out = new DataOutputSerializer(256);
    out.writeInt(FORMAT);
    out.writeUTF(routing());
    writeSerializerSnapshot(out, serializer.snapshotConfiguration());
    header.put(HEADER, out.getCopyOfBuffer());

    Chunks[] bySlot = new Chunks[slots.last() - slots.first() + 1];
    Arrays.setAll(bySlot, slot -> new Chunks());
    windows.forEachWaiting(
        (key, keyOffset, keyLength, payload, offset, length) -> {
          int slot = table.isSharded() ? table.list().slot(key, keyOffset, keyLength) : 0;
          bySlot[slot - slots.first()].add(payload, offset, length);
        });
    for (int i = 0; i < bySlot.length; i++) {
      List<byte[]> full = bySlot[i].finish();
      if (!full.isEmpty()) {
        select(slots.first() + i).update(full);
      }
    }
  }

  void clear() {
    for (int slot = slots.first(); slot <= slots.last(); slot++) {
      select(slot).clear();
    }
  }

  /** Hands on the events of the checkpoint that this task starts from. */
  void restore(ClassLoader classes, ThrowingConsumer<StreamRecord<E>, Exception> intake)
      throws Exception {
    byte[] saved = header.get(HEADER);
    if (saved == null) {
      return;
    }
    TypeSerializerSnapshot<E> writer = readHeader(saved, classes);
    EventCodec<E> codec = null;
    StreamRecord<E> event = new StreamRecord<>(null);
    for (int slot = slots.first(); slot <= slots.last(); slot++) {
      for (byte[] chunk : select(slot).get()) {
        codec = codec != null ? codec : new EventCodec<>(readerFor(writer));
        UnsafeBuffer events = new UnsafeBuffer(chunk);
        for (int at = 0, length; at < chunk.length; at += Integer.BYTES + length) {
          length = events.getInt(at, ByteOrder.BIG_ENDIAN);
          intake.accept(event.replace(codec.decode(events, at + Integer.BYTES, length, event)));
        }
      }
    }
    clear();
  }

  private TypeSerializerSnapshot<E> readHeader(byte[] saved, ClassLoader classes) throws Exception {
    DataInputDeserializer in = new DataInputDeserializer(saved);
    int format = in.readInt();
    if (format != FORMAT) {
      throw new StateMigrationException(
          "the checkpoint is too new: it has format %d, and this Weir reads %d"
              .formatted(format, FORMAT));
    }
    String routing = in.readUTF();
    if (!routing.equals(routing())) {
      throw new StateMigrationException(
          ("the checkpoint is of a join with a table %s, but this one is %s: stop the old job with"
                  + " --drain, and give the join a new uid")
              .formatted(routing, routing()));
    }
    return readSerializerSnapshot(in, classes);
  }

  /** All that decides an event's slot. It is saved, so its wording must stay. */
  private String routing() {
    return table.isSharded()
        ? "sharded by "
            + table.list().shardKey().stream()
                .map(
                    part ->
                        part.type()
                            + (part.ignoreCase() ? " in any case" : "")
                            + (part.trim() ? " trimmed" : ""))
                .toList()
        : "not sharded";
  }

  private TypeSerializer<E> readerFor(TypeSerializerSnapshot<E> writer)
      throws StateMigrationException {
    TypeSerializerSchemaCompatibility<E> fit =
        serializer.snapshotConfiguration().resolveSchemaCompatibility(writer);
    if (fit.isIncompatible()) {
      throw new StateMigrationException(
          "the events that wait in the checkpoint are of a type that this job's cannot be read"
              + " from: stop the old job with --drain");
    } else if (fit.isCompatibleAfterMigration()) {
      return writer.restoreSerializer();
    }
    return fit.isCompatibleAsIs() ? serializer.duplicate() : fit.getReconfiguredSerializer();
  }

  private ListState<byte[]> select(int slot) {
    if (table.isSharded()) {
      selectKey.accept(SlotSelector.keyOf(slot));
    }
    return chunks;
  }

  /** The events of one slot. */
  private static final class Chunks {
    private final List<byte[]> full = new ArrayList<>();
    private ExpandableArrayBuffer open = new ExpandableArrayBuffer(0);
    private int used;

    void add(DirectBuffer payload, int offset, int length) {
      open.putInt(used, length, ByteOrder.BIG_ENDIAN);
      open.putBytes(used + Integer.BYTES, payload, offset, length);
      used += Integer.BYTES + length;
      if (used >= CHUNK_BYTES) {
        cut();
      }
    }

    List<byte[]> finish() {
      if (used > 0) {
        cut();
      }
      open = new ExpandableArrayBuffer(0);
      return full;
    }

    private void cut() {
      full.add(Arrays.copyOf(open.byteArray(), used));
      used = 0;
    }
  }
}
