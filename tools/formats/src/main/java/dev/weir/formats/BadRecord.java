package dev.weir.formats;

import dev.weir.Row;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;

/**
 * A record that cannot be used.
 *
 * @param source the {@linkplain Source#name source's name}
 * @param line where it began, as in {@link RecordBatch#line}; for a message, its offset
 * @param text the record, without its line ending
 */
public record BadRecord(String source, long line, String reason, String text) {
  /**
   * Describes a record that was read well and failed later, as by a bad key. Its text is its values
   * written again, as JSON if they came as JSON and otherwise as delimited text. Any thread may
   * call this.
   */
  public static BadRecord of(RecordReader reader, Row row, long line, String reason)
      throws IOException {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    Format format = reader.format() == Format.PARQUET ? Format.CSV : reader.format();
    WriteOptions options = WriteOptions.of(format).withHeader(false);
    try (RecordWriter writer =
        RecordWriter.open(text, options, OutputColumn.allOf(reader.columns()))) {
      writer.write(row);
      writer.finish();
    }
    String written = text.toString(StandardCharsets.UTF_8);
    return new BadRecord(reader.part(), line, reason, written.substring(0, written.length() - 1));
  }
}
