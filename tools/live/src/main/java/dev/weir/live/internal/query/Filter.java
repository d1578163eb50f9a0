package dev.weir.live.internal.query;

import java.util.List;
import java.util.Set;

/** A query's condition with its parameters bound. A row matches if it matches any box. */
public record Filter(List<Box> boxes) {
  public static final Filter ALL =
      new Filter(List.of(new Box(new Shape(List.of(), 0, null, null), List.of())));

  public boolean matches(Values row) {
    for (int i = 0; i < boxes.size(); i++) {
      if (boxes.get(i).matches(row)) {
        return true;
      }
    }
    return false;
  }

  /** About the memory that it takes, also in the index of subscriptions. */
  public long bytes() {
    long bytes = 0;
    for (Box box : boxes) {
      for (Allowed allowed : box.allowed()) {
        Set<Value> listed = allowed.listed();
        Value to = allowed.to();
        bytes += 100 + allowed.from().length() + (to == null ? 0 : to.length());
        bytes += listed == null ? 0 : listed.stream().mapToLong(v -> 200 + v.length()).sum();
      }
    }
    return bytes;
  }
}
