package dev.weir.formats.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weir.Column;
import dev.weir.Row;
import dev.weir.formats.Format;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.IntSupplier;

/** All that a source gave. */
record Records(List<Column> columns, List<Row> rows, List<Long> lines, List<String> notices) {
  static final ReadOptions DEFAULTS = ReadOptions.defaults();

  static Records of(String text) throws IOException {
    return of(text, DEFAULTS);
  }

  static Records of(String text, ReadOptions options) throws IOException {
    return of(text.getBytes(UTF_8), options);
  }

  static Records of(byte[] bytes, ReadOptions options) throws IOException {
    return of(Source.stream("in", new ByteArrayInputStream(bytes)), options);
  }

  static Records of(Source source, ReadOptions options) throws IOException {
    List<Row> rows = new ArrayList<>();
    List<Long> lines = new ArrayList<>();
    List<String> notices = new ArrayList<>();
    try (RecordReader reader = source.open(options.withNotices(notices::add))) {
      RecordBatch batch = new RecordBatch();
      while (reader.read(batch)) {
        for (int i = 0; i < batch.size(); i++) {
          Objects.checkIndex(batch.row(i).size(), batch.columns().size() + 1);
          rows.add(batch.row(i).copy());
          lines.add(batch.line(i));
        }
      }
      return new Records(reader.columns(), rows, lines, notices);
    }
  }

  /** A pipe that gives only so many bytes at each read. */
  static Source trickle(byte[] bytes, IntSupplier sizes) {
    return Source.stream(
        "in",
        new BlockStream(new ByteArrayInputStream(bytes)) {
          @Override
          public int read(byte[] to, int offset, int length) throws IOException {
            return in.read(to, offset, Math.min(length, sizes.getAsInt()));
          }
        });
  }

  /** A pipe whose producer has written this much. Asking it for more fails the test. */
  static Source stalled(byte[] bytes) {
    InputStream stall =
        new BlockStream(InputStream.nullInputStream()) {
          @Override
          public int read(byte[] to, int offset, int length) {
            throw new AssertionError("the reader waits for more input");
          }
        };
    return Source.stream("in", Input.prepend(bytes, 0, bytes.length, stall));
  }

  /** Skips the test if something that it needs is not on this machine, except in CI. */
  static Path required(Path path) {
    if ("true".equals(System.getenv("CI"))) {
      assertThat(path).exists();
    }
    assumeTrue(Files.exists(path), path + " is absent");
    return path;
  }

  static Path shared(String name) {
    return required(Path.of(System.getProperty("weir.root"), "../shared/data", name));
  }

  static List<Path> list(Path directory, String extension) throws IOException {
    try (var files = Files.list(directory)) {
      return files.filter(file -> file.toString().endsWith(extension)).sorted().toList();
    }
  }

  List<String> names() {
    return columns.stream().map(Column::name).toList();
  }

  List<List<String>> values() {
    List<List<String>> all = new ArrayList<>();
    for (Row row : rows) {
      List<String> values = new ArrayList<>();
      for (int i = 0; i < columns.size(); i++) {
        values.add(row.text(i));
      }
      all.add(values);
    }
    return all;
  }

  byte[] write(WriteOptions options) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (RecordWriter writer = RecordWriter.open(out, options, OutputColumn.allOf(columns))) {
      for (Row row : rows) {
        writer.write(row);
      }
      writer.finish();
    }
    return out.toByteArray();
  }

  String as(Format format) throws IOException {
    return new String(write(WriteOptions.of(format)), UTF_8);
  }

  Records throughParquet() throws IOException {
    return of(write(WriteOptions.of(Format.PARQUET)), DEFAULTS);
  }
}
