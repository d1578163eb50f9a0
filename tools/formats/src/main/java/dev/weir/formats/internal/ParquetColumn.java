package dev.weir.formats.internal;

import dev.weir.Row;
import dev.weir.ValueKind;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Chooses a column's Parquet type from all its values: the declared type if they fit it, and
 * otherwise the plainest one that loses nothing. No type is guessed from text.
 */
final class ParquetColumn {
  private static final Pattern SIZED = Pattern.compile(".*\\((\\d{1,2}), ?(\\d{1,2})\\)");

  private final int position;
  private final List<ParquetEncoding> declared = new ArrayList<>();
  private final List<ParquetEncoding> literals = new ArrayList<>();
  private final Set<ValueKind> kinds = EnumSet.noneOf(ValueKind.class);

  // While all values are plain numbers, the decimal that they need.
  private boolean plainNumbers = true;
  private int wholeDigits = 1;
  private int maxScale;

  ParquetColumn(OutputColumn column) {
    position = column.position();
    String sqlType = column.column().sqlType();
    SqlType type = SqlType.of(sqlType);
    boolean declaredDecimal = type == SqlType.DECIMAL;
    if (type != null) {
      declared.addAll(ParquetEncoding.of(type));
    }
    Matcher size = SIZED.matcher(String.valueOf(sqlType));
    if (declaredDecimal && size.matches()) {
      int precision = Integer.parseInt(size.group(1));
      int scale = Integer.parseInt(size.group(2));
      if (precision > 0 && scale <= precision && precision <= ParquetEncoding.MAX_PRECISION) {
        declared.add(ParquetEncoding.decimal(precision, scale));
      }
    }
    if (declared.isEmpty() && !declaredDecimal) {
      literals.addAll(ParquetEncoding.of(SqlType.BOOLEAN));
      literals.addAll(ParquetEncoding.of(SqlType.BIGINT));
      literals.add(ParquetEncoding.EXACT_DOUBLE);
    }
  }

  void observe(Row row) {
    if (row.isNull(position)) {
      return;
    }
    kinds.add(row.kind(position));
    keepFitting(declared, row);
    if (row.kind(position) == ValueKind.JSON) {
      keepFitting(literals, row);
      measure(row);
    }
  }

  private void keepFitting(List<ParquetEncoding> encodings, Row row) {
    for (int i = encodings.size() - 1; i >= 0; i--) {
      if (encodings.get(i).encode(row, position) == null) {
        encodings.remove(i);
      }
    }
  }

  private void measure(Row row) {
    int length = row.valueLength(position);
    int point = length;
    int sign = 0;
    for (int i = 0; i < length && plainNumbers; i++) {
      byte next = row.valueBuffer(position).getByte(row.valueOffset(position) + i);
      if (next == '.') {
        point = i;
      } else if (next == '-' && i == 0) {
        sign = 1;
      } else {
        plainNumbers = next >= '0' && next <= '9';
      }
    }
    int scale = Math.max(0, length - point - 1);
    wholeDigits = Math.max(wholeDigits, point - sign);
    maxScale = Math.max(maxScale, scale);
  }

  ParquetEncoding encoding() {
    if (!declared.isEmpty()) {
      return declared.get(0);
    } else if (kinds.equals(EnumSet.of(ValueKind.BYTES))) {
      return ParquetEncoding.of(SqlType.BLOB).get(0);
    } else if (!kinds.contains(ValueKind.JSON)) {
      return ParquetEncoding.STRING;
    } else if (kinds.size() > 1) {
      return ParquetEncoding.JSON;
    } else if (!literals.isEmpty()) {
      return literals.get(0);
    }
    boolean decimal = plainNumbers && wholeDigits + maxScale <= ParquetEncoding.MAX_PRECISION;
    return decimal
        ? ParquetEncoding.decimal(wholeDigits + maxScale, maxScale)
        : ParquetEncoding.JSON;
  }
}
