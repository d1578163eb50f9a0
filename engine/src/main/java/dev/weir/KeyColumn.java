package dev.weir;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One part of a key. Immutable. */
public final class KeyColumn {
  private final String name;
  private final KeyType type;
  private final boolean ignoreCase;
  private final boolean trim;

  /** A part that matches text exactly. */
  public KeyColumn(String name, KeyType type) {
    this(name, type, false, false);
  }

  private KeyColumn(String name, KeyType type, boolean ignoreCase, boolean trim) {
    this.name = Objects.requireNonNull(name);
    this.type = Objects.requireNonNull(type);
    this.ignoreCase = ignoreCase;
    this.trim = trim;
  }

  /** A part that reads another column in the same way. */
  public KeyColumn withName(String name) {
    return new KeyColumn(name, type, ignoreCase, trim);
  }

  /** Sets whether text matches in any letter case. Other types ignore it. */
  public KeyColumn withIgnoreCase(boolean ignoreCase) {
    return new KeyColumn(name, type, ignoreCase, trim);
  }

  /** Sets whether white space around text is left out. Other types always leave it out. */
  public KeyColumn withTrim(boolean trim) {
    return new KeyColumn(name, type, ignoreCase, trim);
  }

  public String name() {
    return name;
  }

  public KeyType type() {
    return type;
  }

  public boolean ignoreCase() {
    return ignoreCase;
  }

  public boolean trim() {
    return trim;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof KeyColumn that
        && name.equals(that.name)
        && type == that.type
        && ignoreCase == that.ignoreCase
        && trim == that.trim;
  }

  @Override
  public int hashCode() {
    return Objects.hash(name, type, ignoreCase, trim);
  }

  @Override
  public String toString() {
    return name + ":" + type + (ignoreCase ? " ignoring case" : "") + (trim ? " trimmed" : "");
  }
}
