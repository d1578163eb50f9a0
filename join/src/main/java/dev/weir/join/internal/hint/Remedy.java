package dev.weir.join.internal.hint;

/** A looser way to compare text keys. Later versions may add more. */
public enum Remedy {
  /** Leaves out the white space around them. */
  TRIM,
  /** Ignores their letter case. */
  IGNORE_CASE,
  /** Reads them as ints, so that {@code 007} is {@code 7}. */
  INT_KEY,
  /** Brings them to one Unicode normal form. */
  UNICODE_FORM,
  /** Both of the first two, where neither is enough. */
  TRIM_AND_IGNORE_CASE
}
