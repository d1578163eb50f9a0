package dev.weir.live.internal.query;

import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * How one alternative of a query can be searched, whatever its parameters. The same shape serves to
 * find the rows of a subscription and the subscriptions of a row.
 *
 * @param fields all that it has conditions on, beginning with the points
 * @param points how many of them must equal a given value
 * @param low a field that has a lower bound
 * @param high a field that has an upper bound: the same for a range, and another for an overlap
 */
public record Shape(List<Field> fields, int points, @Nullable Field low, @Nullable Field high) {
  /** Rows and subscriptions meet under this hash of their points. */
  static final long SEED = 0xcbf29ce484222325L;

  /** The field to sort an index by, after the points. */
  public @Nullable Field order() {
    return low != null ? low : high;
  }

  /** The hash of a row's points. Nothing if the row lacks a field, and so cannot match. */
  public OptionalLong hash(Values row) {
    long hash = SEED;
    for (int i = 0; i < fields.size(); i++) {
      Value value = row.get(fields.get(i));
      if (value == null) {
        return OptionalLong.empty();
      }
      hash = i < points ? value.hash(hash) : hash;
    }
    return OptionalLong.of(hash);
  }
}
