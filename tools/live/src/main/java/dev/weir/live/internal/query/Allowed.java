package dev.weir.live.internal.query;

import java.util.Collection;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The values that one field may have: those listed, or with no list those in a range.
 *
 * @param to the end of the range, which is not in it; null for none
 */
public record Allowed(@Nullable SortedSet<Value> listed, Value from, @Nullable Value to) {
  public static final Allowed ANY = new Allowed(null, Value.LEAST, null);

  public static Allowed among(Collection<Value> values) {
    return new Allowed(new TreeSet<>(values), Value.LEAST, null);
  }

  public boolean contains(@Nullable Value value) {
    if (value == null) {
      return false;
    }
    return listed != null
        ? listed.contains(value)
        : from.compareTo(value) <= 0 && (to == null || value.compareTo(to) < 0);
  }

  boolean isEmpty() {
    return listed != null ? listed.isEmpty() : to != null && to.compareTo(from) <= 0;
  }

  Allowed and(Allowed other) {
    if (listed != null) {
      return among(listed.stream().filter(other::contains).toList());
    } else if (other.listed != null) {
      return other.and(this);
    }
    return new Allowed(
        null,
        from.compareTo(other.from) >= 0 ? from : other.from,
        to == null || (other.to != null && other.to.compareTo(to) < 0) ? other.to : to);
  }

  /** Allows the first {@code maxBytes} of every value that this allows. */
  public Allowed cut(int maxBytes) {
    if (listed != null) {
      return among(listed.stream().map(value -> value.cut(maxBytes)).toList());
    }
    Value end = to == null || to.length() <= maxBytes ? to : to.cut(maxBytes).next();
    return new Allowed(null, from.cut(maxBytes), end);
  }
}
