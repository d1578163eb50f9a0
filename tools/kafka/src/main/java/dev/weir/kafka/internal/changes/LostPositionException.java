package dev.weir.kafka.internal.changes;

import java.io.IOException;

/** A topic does not go on from where a table stands, so following it might skip changes. */
public final class LostPositionException extends IOException {
  private static final long serialVersionUID = 1;

  LostPositionException(String message) {
    super(message);
  }
}
