package dev.weir.formats;

import java.io.IOException;

/** A bad record stopped the run. The message names the source, the line and the cause. */
public final class BadRecordException extends IOException {
  private static final long serialVersionUID = 1;

  public BadRecordException(BadRecord record) {
    super(record.source() + ", " + unit(record) + " " + record.line() + ": " + record.reason());
  }

  private static String unit(BadRecord record) {
    return record.source().startsWith("kafka://") ? "offset" : "line";
  }
}
