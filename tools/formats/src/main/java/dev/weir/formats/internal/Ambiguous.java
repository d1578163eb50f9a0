package dev.weir.formats.internal;

/** A value could mean two things. The message goes on from the value, and names the remedy. */
final class Ambiguous extends RuntimeException {
  private static final long serialVersionUID = 1;

  Ambiguous(String message) {
    super(message, null, false, false);
  }
}
