package dev.weir.formats.internal;

import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BINARY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT32;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT64;

import dev.weir.Row;
import dev.weir.ValueKind;
import dev.weir.internal.ByteSink;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/** One way to store a column in Parquet. It refuses a value that it would not give back. */
final class ParquetEncoding {
  static final int MAX_PRECISION = 38;

  private static final int MAX_LONG_PRECISION = 18;
  private static final int WIDE_BYTES = 16;
  private static final int MAX_TYPED_CHARS = 400;

  static final ParquetEncoding STRING =
      new ParquetEncoding(BINARY, LogicalTypeAnnotation.stringType(), ParquetEncoding::text);

  /** Holds values of any kind, and keeps {@code 1} apart from {@code "1"}. */
  static final ParquetEncoding JSON =
      new ParquetEncoding(BINARY, LogicalTypeAnnotation.jsonType(), ParquetEncoding::json);

  /** For numbers of no declared type: only those that a double spells the same again. */
  static final ParquetEncoding EXACT_DOUBLE =
      parsing(
          PrimitiveTypeName.DOUBLE,
          null,
          text ->
              only(TypedRow.spell(Double.parseDouble(text)).equals(text), Double.valueOf(text)));

  /** Gives a Boolean, Integer, Long, Float, Double or Binary; null if the value does not fit. */
  private interface Encoder {
    @Nullable Object encode(Row row, int column);
  }

  private final PrimitiveTypeName physical;
  private final @Nullable LogicalTypeAnnotation logical;
  private final Encoder encoder;

  private ParquetEncoding(
      PrimitiveTypeName physical, @Nullable LogicalTypeAnnotation logical, Encoder encoder) {
    this.physical = physical;
    this.logical = logical;
    this.encoder = encoder;
  }

  /** The ways to store a type, best first. A decimal's come from {@link #decimal}. */
  static List<ParquetEncoding> of(SqlType type) {
    return switch (type) {
      case BOOLEAN ->
          List.of(
              parsing(
                  PrimitiveTypeName.BOOLEAN,
                  null,
                  text -> only(type.isLiteral(text), Boolean.valueOf(text))));
      case TINYINT, UTINYINT -> List.of(whole(8, type == SqlType.TINYINT));
      case SMALLINT, USMALLINT -> List.of(whole(16, type == SqlType.SMALLINT));
      case INTEGER, UINTEGER -> List.of(whole(32, type == SqlType.INTEGER));
      case BIGINT, UBIGINT -> List.of(whole(64, type == SqlType.BIGINT));
      case REAL ->
          List.of(parsing(PrimitiveTypeName.FLOAT, null, text -> Float.valueOf(number(text))));
      case DOUBLE ->
          List.of(parsing(PrimitiveTypeName.DOUBLE, null, text -> Double.valueOf(number(text))));
      case DATE ->
          List.of(
              parsing(
                  INT32,
                  LogicalTypeAnnotation.dateType(),
                  text -> Math.toIntExact(LocalDate.parse(text).toEpochDay())));
      case TIME -> List.of(time(TimeUnit.MICROS), time(TimeUnit.NANOS));
      case TIMESTAMP, TIMESTAMPTZ -> {
        boolean utc = type == SqlType.TIMESTAMPTZ;
        yield List.of(timestamp(utc, TimeUnit.MICROS), timestamp(utc, TimeUnit.NANOS));
      }
      case UUID ->
          List.of(
              parsing(
                  FIXED_LEN_BYTE_ARRAY, LogicalTypeAnnotation.uuidType(), ParquetEncoding::uuid));
      case BLOB -> List.of(new ParquetEncoding(BINARY, null, ParquetEncoding::bytes));
      case JSON -> List.of(JSON);
      case DECIMAL, INET, VARCHAR -> List.of();
    };
  }

  static ParquetEncoding decimal(int precision, int scale) {
    boolean narrow = precision <= MAX_LONG_PRECISION;
    return parsing(
        narrow ? INT64 : FIXED_LEN_BYTE_ARRAY,
        LogicalTypeAnnotation.decimalType(scale, precision),
        text -> {
          BigDecimal value = new BigDecimal(text);
          boolean tooLarge =
              value.signum() != 0 && value.precision() - value.scale() > precision - scale;
          if (tooLarge || Math.abs(value.scale()) > MAX_TYPED_CHARS) {
            return null;
          }
          BigInteger unscaled = value.setScale(scale).unscaledValue();
          return narrow
              ? (Object) unscaled.longValue()
              : wide(unscaled.shiftRight(Long.SIZE).longValue(), unscaled.longValue());
        });
  }

  Type field(String name) {
    int length = physical == FIXED_LEN_BYTE_ARRAY ? WIDE_BYTES : 0;
    return Types.optional(physical).length(length).as(logical).named(name);
  }

  /** Encodes a value that is not null, or returns null if it does not fit. */
  @Nullable Object encode(Row row, int column) {
    try {
      return encoder.encode(row, column);
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException notOfType) {
      return null;
    }
  }

  private static ParquetEncoding parsing(
      PrimitiveTypeName physical,
      @Nullable LogicalTypeAnnotation logical,
      Function<String, @Nullable Object> parser) {
    return new ParquetEncoding(
        physical,
        logical,
        (row, column) ->
            row.valueLength(column) > MAX_TYPED_CHARS || row.kind(column) == ValueKind.BYTES
                ? null
                : parser.apply(String.valueOf(row.text(column))));
  }

  private static @Nullable Object only(boolean fits, Object value) {
    return fits ? value : null;
  }

  /** Java's parsers would also take {@code 1d} and {@code 5f}. */
  private static String number(String text) {
    if (text.isEmpty() || "dDfF".indexOf(text.charAt(text.length() - 1)) >= 0) {
      throw new NumberFormatException(text);
    }
    return text;
  }

  private static ParquetEncoding whole(int bits, boolean signed) {
    return parsing(
        bits == Long.SIZE ? INT64 : INT32,
        LogicalTypeAnnotation.intType(bits, signed),
        text -> {
          long value = signed ? Long.parseLong(text) : Long.parseUnsignedLong(text);
          int spare = Long.SIZE - bits;
          long kept = signed ? (value << spare) >> spare : (value << spare) >>> spare;
          boolean canonical =
              text.equals(signed ? Long.toString(kept) : Long.toUnsignedString(kept));
          return only(canonical, spare == 0 ? (Object) value : (Object) (int) value);
        });
  }

  private static ParquetEncoding time(TimeUnit unit) {
    return parsing(
        INT64,
        LogicalTypeAnnotation.timeType(false, unit),
        text -> {
          return units(0, LocalTime.parse(text).toNanoOfDay(), unit);
        });
  }

  private static ParquetEncoding timestamp(boolean utc, TimeUnit unit) {
    return parsing(
        INT64,
        LogicalTypeAnnotation.timestampType(utc, unit),
        text -> {
          Instant time = Instant.parse(text.replace(' ', 'T') + (utc ? "" : "Z"));
          return units(time.getEpochSecond(), time.getNano(), unit);
        });
  }

  private static @Nullable Object units(long seconds, long nanos, TimeUnit unit) {
    long perSecond = ParquetValues.perSecond(unit);
    long nanosPerUnit = ParquetValues.NANOS_PER_SECOND / perSecond;
    long units = Math.addExact(Math.multiplyExact(seconds, perSecond), nanos / nanosPerUnit);
    return only(nanos % nanosPerUnit == 0, units);
  }

  private static @Nullable Object uuid(String text) {
    UUID id = UUID.fromString(text);
    return only(
        id.toString().equals(text),
        wide(id.getMostSignificantBits(), id.getLeastSignificantBits()));
  }

  private static Binary wide(long high, long low) {
    return Binary.fromConstantByteArray(
        ByteBuffer.allocate(WIDE_BYTES).putLong(high).putLong(low).array());
  }

  private static Binary bytes(Row row, int column) {
    return Binary.fromConstantByteArray(Objects.requireNonNull(row.bytes(column)));
  }

  private static Binary text(Row row, int column) {
    byte[] bytes = Objects.requireNonNull(row.bytes(column));
    boolean binary = row.kind(column) == ValueKind.BYTES;
    return Binary.fromConstantByteArray(binary ? BinaryText.escape(bytes) : bytes);
  }

  private static Binary json(Row row, int column) {
    ByteSink json = new ByteSink(row.valueLength(column) + 2);
    JsonText.putValue(json, row, column);
    return Binary.fromConstantByteArray(json.array(), 0, json.length());
  }
}
