package dev.weir.formats.internal;

import dev.weir.Column;
import dev.weir.formats.Format;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.Predicate;

/**
 * Reads JSON objects: one a line, spread over lines, or in arrays. It finds where each record ends
 * before Jackson parses it, so a broken one costs no other and a whole one never waits for more.
 */
final class JsonReader extends TextReader {
  private static final int MAX_AHEAD_BYTES = 16 << 20;

  /** What a waiting row costs besides its bytes: its offset and its line. */
  private static final int ROW_OVERHEAD_BYTES = 12;

  private static final int NOT_BUFFERED = -1;

  private final JsonRows rows;
  private final Queue<RecordBatch> ahead = new ArrayDeque<>();
  private long aheadBytes;
  private volatile List<Column> columns = List.of();
  private boolean inArray;
  private boolean started;

  JsonReader(Input input, Meter meter, TextStream text, ReadOptions options) throws IOException {
    super(input, meter, text, options);
    rows = new JsonRows(input.name, new NullMarkers(options.nullMarkers));
    skipLeadingLines();
    findMoreColumns();
  }

  @Override
  public Format format() {
    return Format.JSONL;
  }

  @Override
  public List<Column> columns() {
    return columns;
  }

  @Override
  public boolean columnsMayGrow() {
    return true;
  }

  @Override
  public boolean findMoreColumns() throws IOException {
    int known = columns.size();
    return lookAhead(batch -> columns.size() > known);
  }

  /**
   * Tests the batches that have not been read yet, in order and up to a bound, until one passes.
   */
  boolean lookAhead(Predicate<RecordBatch> test) throws IOException {
    for (RecordBatch batch : ahead) {
      if (test.test(batch)) {
        return true;
      }
    }
    while (aheadBytes < MAX_AHEAD_BYTES) {
      RecordBatch batch = new RecordBatch();
      if (!parse(batch)) {
        break;
      }
      ahead.add(batch);
      aheadBytes += batch.buffer().capacity() + (long) ROW_OVERHEAD_BYTES * batch.size();
      if (test.test(batch)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public boolean read(RecordBatch batch) throws IOException {
    RecordBatch waiting = ahead.poll();
    if (waiting == null) {
      aheadBytes = 0;
      return parse(batch);
    }
    batch.clear();
    batch.setColumns(columns);
    for (int i = 0; i < waiting.size(); i++) {
      batch.add(waiting.row(i), waiting.line(i));
    }
    return true;
  }

  private boolean parse(RecordBatch batch) throws IOException {
    batch.clear();
    while (batch.bytes().length() < Limits.BATCH_BYTES && step(batch)) {}
    columns = rows.columns();
    batch.setColumns(columns);
    return batch.size() > 0;
  }

  /** Takes what comes next. Anything that could wait or fail is left until the batch is empty. */
  private boolean step(RecordBatch batch) throws IOException {
    boolean mayWait = batch.size() == 0;
    if (input.remaining() == 0 && !(mayWait && input.fill())) {
      if (mayWait && inArray) {
        inArray = false;
        reject(0, "the JSON array is never closed: is the file cut short?");
      }
      return false;
    }
    int first = input.peek(0);
    if (first == ' ' || first == '\n' || first == '\r' || first == '\t' || first == ',') {
      skip(1);
    } else if (first == ']' && inArray) {
      inArray = false;
      skip(1);
    } else if (first == '{') {
      return takeObject(batch, mayWait);
    } else if (!mayWait) {
      return false;
    } else if (first == '/' && input.peek(1) == '/') {
      skip(lineEnd(0));
    } else if (first == '[' && !inArray && (!started || opensArrayOfObjects())) {
      inArray = true;
      started = true;
      skip(1);
    } else {
      int length = inArray ? Math.max(1, valueLength(true)) : lineEnd(0);
      String shown = ColumnNames.shown(input.text(0, length));
      reject(length, "a record must be a JSON object, not '" + shown + "'");
    }
    return true;
  }

  /** Tells a further array from a stray line such as {@code [INFO] started}. */
  private boolean opensArrayOfObjects() throws IOException {
    int second = input.peek(1) == ' ' ? input.peek(2) : input.peek(1);
    return second == '{' || second == ']' || second == '\n' || second == '\r';
  }

  private boolean takeObject(RecordBatch batch, boolean mayWait) throws IOException {
    started = true;
    int length = valueLength(mayWait);
    if (length == NOT_BUFFERED) {
      return false;
    }
    String problem =
        isUtf8(input.position + length)
            ? rows.add(input.bytes, input.position, length, line, batch)
            : NOT_UTF_8;
    if (problem == null) {
      skip(length);
    } else if (mayWait) {
      reject(length, problem);
    }
    return problem == null || mayWait;
  }

  /**
   * Measures the value at the position by its brackets. A broken one ends at a line ending inside a
   * string, or before a line that begins another record of JSON Lines.
   */
  private int valueLength(boolean mayWait) throws IOException {
    int depth = 0;
    boolean inString = false;
    boolean escaped = false;
    int firstLineEnd = 0;
    int lastToken = 0;
    for (int at = 0; ; at++) {
      if (at == input.remaining() && !(mayWait && input.fill())) {
        return mayWait ? lastToken : NOT_BUFFERED;
      } else if (at > Limits.RECORD_BYTES) {
        throw Limits.recordTooLong(name(), line, ": is a bracket not closed?");
      }
      byte next = input.bytes[input.position + at];
      if (next == '\n' || next == '\r') {
        if (inString || depth == 0) {
          return at;
        }
        firstLineEnd = firstLineEnd == 0 ? lastToken : firstLineEnd;
        continue;
      } else if (inString) {
        inString = escaped || next != '"';
        escaped = !escaped && next == '\\';
      } else if (next == '"') {
        inString = true;
      } else if (next == '{' || next == '[') {
        if (firstLineEnd > 1 && !inArray && next == '{' && beginsLine(at)) {
          return lastToken;
        } else if (++depth > Limits.JSON_DEPTH) {
          throw Limits.tooDeep(name(), line);
        }
      } else if ((next == '}' || next == ']') && --depth <= 0) {
        return depth == 0 ? at + 1 : at;
      } else if (next == ',' && depth == 0) {
        return at;
      } else if (next == ' ' || next == '\t') {
        continue;
      }
      lastToken = at + 1;
    }
  }

  private boolean beginsLine(int at) {
    byte before = input.bytes[input.position + at - 1];
    return before == '\n' || before == '\r';
  }
}
