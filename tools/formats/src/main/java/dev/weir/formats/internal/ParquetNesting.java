package dev.weir.formats.internal;

import dev.weir.RowBuilder;
import dev.weir.ValueKind;
import dev.weir.internal.ByteSink;
import java.util.IdentityHashMap;
import java.util.List;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;

/** Turns Parquet's structs and maps into JSON objects, and its lists into arrays. */
final class ParquetNesting {
  private final ByteSink json = new ByteSink(256);
  private final TypedRow leaf = new TypedRow(List.of());
  private final IdentityHashMap<Type, ParquetValues> leaves = new IdentityHashMap<>();

  /** Prepares for a field, and refuses it if any part cannot be read. */
  void prepare(Type field) {
    if (field.isPrimitive()) {
      leaves.put(field, new ParquetValues(field.asPrimitiveType(), leaf));
    } else if (String.valueOf(field.getLogicalTypeAnnotation()).startsWith("VARIANT")) {
      throw ParquetValues.unsupported(field.getName(), "the VARIANT type");
    } else {
      field.asGroupType().getFields().forEach(this::prepare);
    }
  }

  void add(Group record, int field, RowBuilder to) {
    if (record.getFieldRepetitionCount(field) == 0 && !isRepeated(record, field)) {
      to.addNull();
    } else {
      json.clear();
      putField(record, field);
      to.add(ValueKind.JSON, json.buffer(), 0, json.length());
    }
  }

  private static boolean isRepeated(Group group, int field) {
    return group.getType().getType(field).isRepetition(Type.Repetition.REPEATED);
  }

  private void putField(Group group, int field) {
    if (isRepeated(group, field)) {
      putArray(group, field, false);
    } else if (group.getFieldRepetitionCount(field) == 0) {
      JsonText.putNull(json);
    } else {
      putValue(group, field, 0);
    }
  }

  private void putArray(Group group, int field, boolean wrapped) {
    json.putByte('[');
    for (int i = 0; i < group.getFieldRepetitionCount(field); i++) {
      separate(i);
      if (wrapped) {
        putField(group.getGroup(field, i), 0);
      } else {
        putValue(group, field, i);
      }
    }
    json.putByte(']');
  }

  private void putValue(Group parent, int field, int index) {
    Type type = parent.getType().getType(field);
    if (type.isPrimitive()) {
      readLeaf(parent, field, index);
      JsonText.putValue(json, leaf.values.row(), 0);
      return;
    }
    Group group = parent.getGroup(field, index);
    GroupType shape = group.getType();
    LogicalTypeAnnotation logical = type.getLogicalTypeAnnotation();
    boolean collection = shape.getFieldCount() == 1 && isRepeated(group, 0);
    if (collection && logical instanceof LogicalTypeAnnotation.ListLogicalTypeAnnotation) {
      putArray(group, 0, wrapsElement(shape.getType(0), shape.getName()));
    } else if (collection && logical != null && isKeyAndValue(shape.getType(0))) {
      putMap(group);
    } else {
      json.putByte('{');
      for (int i = 0; i < shape.getFieldCount(); i++) {
        separate(i);
        JsonText.putName(json, shape.getFieldName(i));
        putField(group, i);
      }
      json.putByte('}');
    }
  }

  /** The backward-compatibility rules for lists, from LogicalTypes.md in parquet-format. */
  private static boolean wrapsElement(Type repeated, String listName) {
    return !repeated.isPrimitive()
        && repeated.asGroupType().getFieldCount() == 1
        && !repeated.asGroupType().getType(0).isRepetition(Type.Repetition.REPEATED)
        && !repeated.getName().equals("array")
        && !repeated.getName().equals(listName + "_tuple");
  }

  /** A map whose keys JSON cannot spell stays a struct of pairs. */
  private static boolean isKeyAndValue(Type entry) {
    return !entry.isPrimitive()
        && entry.asGroupType().getFieldCount() == 2
        && entry.asGroupType().getType(0).isPrimitive();
  }

  private void putMap(Group map) {
    json.putByte('{');
    for (int i = 0; i < map.getFieldRepetitionCount(0); i++) {
      separate(i);
      Group entry = map.getGroup(0, i);
      readLeaf(entry, 0, 0);
      if (leaf.values.row().kind(0) == ValueKind.JSON) {
        JsonText.putName(json, String.valueOf(leaf.values.row().text(0)));
      } else {
        JsonText.putValue(json, leaf.values.row(), 0);
        json.putByte(':');
      }
      putField(entry, 1);
    }
    json.putByte('}');
  }

  private void readLeaf(Group group, int field, int index) {
    PrimitiveType type = group.getType().getType(field).asPrimitiveType();
    ParquetValues values = leaves.computeIfAbsent(type, unseen -> new ParquetValues(type, leaf));
    leaf.values.reset();
    switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> values.addBoolean(group.getBoolean(field, index));
      case INT32 -> values.addInt(group.getInteger(field, index));
      case INT64 -> values.addLong(group.getLong(field, index));
      case INT96 -> values.addBinary(group.getInt96(field, index));
      case FLOAT -> values.addFloat(group.getFloat(field, index));
      case DOUBLE -> values.addDouble(group.getDouble(field, index));
      case BINARY, FIXED_LEN_BYTE_ARRAY -> values.addBinary(group.getBinary(field, index));
    }
  }

  private void separate(int index) {
    if (index > 0) {
      json.putByte(',');
    }
  }
}
