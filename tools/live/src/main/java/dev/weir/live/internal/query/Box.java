package dev.weir.live.internal.query;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Set;

/**
 * One alternative of a filter, all of whose conditions must hold.
 *
 * @param allowed for each of the shape's fields
 */
public record Box(Shape shape, List<Allowed> allowed) {
  public boolean matches(Values row) {
    for (int i = 0; i < allowed.size(); i++) {
      if (!allowed.get(i).contains(row.get(shape.fields().get(i)))) {
        return false;
      }
    }
    return true;
  }

  public Allowed allowed(Field field) {
    return allowed.get(shape.fields().indexOf(field));
  }

  /** Every {@link Shape#hash} that a matching row may have. */
  public long[] hashes() {
    long[] hashes = {Shape.SEED};
    for (int point = 0; point < shape.points(); point++) {
      Set<Value> values = requireNonNull(allowed.get(point).listed());
      long[] longer = new long[hashes.length * values.size()];
      int filled = 0;
      for (long hash : hashes) {
        for (Value value : values) {
          longer[filled++] = value.hash(hash);
        }
      }
      hashes = longer;
    }
    return hashes;
  }
}
