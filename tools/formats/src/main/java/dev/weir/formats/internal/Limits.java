package dev.weir.formats.internal;

import dev.weir.Row;
import dev.weir.Schema;
import dev.weir.formats.BadRecordException;
import java.io.IOException;

/** What a source may ask of us. Passing a limit ends the read, whatever handles bad records. */
final class Limits {
  static final int RECORD_BYTES = Row.MAX_BYTES;
  static final int COLUMNS = Schema.MAX_COLUMNS;
  static final int JSON_DEPTH = 500;

  /** A batch takes no more rows once it is this large, so that it stays in the CPU's cache. */
  static final int BATCH_BYTES = 128 << 10;

  /** Not a {@link BadRecordException}, since no handler could have set the record aside. */
  static final class Passed extends IOException {
    private static final long serialVersionUID = 1;

    private Passed(String message) {
      super(message);
    }
  }

  private Limits() {}

  static IOException recordTooLong(String source, long line, String question) {
    String limit = (RECORD_BYTES >> 20) + " MiB";
    return passed(source, line, "the record is longer than the limit of " + limit + question);
  }

  static IOException tooManyColumns(String source, long line) {
    return passed(source, line, "there are more columns than the limit of " + COLUMNS);
  }

  static IOException tooDeep(String source, long line) {
    return passed(source, line, "JSON is nested deeper than the limit of " + JSON_DEPTH);
  }

  private static IOException passed(String source, long line, String reason) {
    return new Passed(source + ", line " + line + ": " + reason);
  }
}
