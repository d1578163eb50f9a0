package dev.weir.formats.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Column;
import dev.weir.Row;
import dev.weir.RowBuilder;
import dev.weir.formats.Format;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class WriterTest {
  @TempDir Path directory;

  @ParameterizedTest
  @EnumSource
  void recordIsDrawnFromSeveralRowsAndNoLateColumnIsLost(Format format) throws IOException {
    List<OutputColumn> columns = new ArrayList<>();
    columns.add(new OutputColumn(new Column("id"), 0, 0));
    columns.add(new OutputColumn(new Column("price", "INTEGER"), 1, 2, "0"));
    columns.add(new OutputColumn(new Column("name"), 1, 1));
    Row product = new RowBuilder().add("key").add("pen").add(5).row();
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    WriteOptions options = WriteOptions.of(format).withGrowingColumns(true);
    try (RecordWriter writer = RecordWriter.open(out, options, columns)) {
      writer.write(new RowBuilder().add("a").row(), product);
      columns.add(1, new OutputColumn(new Column("late"), 0, 1));
      writer.setColumns(columns);
      writer.write(new RowBuilder().add("b").add("x").row(), null);
      writer.finish();
    }
    if (format == Format.JSONL) {
      assertThat(out.toString(UTF_8).replace('"', '\''))
          .isEqualTo(
              "{'id':'a','price':5,'name':'pen'}\n{'id':'b','late':'x','price':0,'name':null}\n");
    } else {
      assertThat(Records.of(out.toByteArray(), Records.DEFAULTS).as(Format.CSV))
          .isEqualTo("id,late,price,name\na,,5,pen\nb,x,0,\n");
    }
  }

  @Test
  void spoolGivesBackManyBlocks() throws IOException {
    String text = "a,b\n" + "1,some text\n".repeat(40_000);
    assertThat(Records.of(text).write(WriteOptions.of(Format.CSV).withGrowingColumns(true)))
        .isEqualTo(text.getBytes(UTF_8));
  }

  @Test
  void uncommittedOutputLeavesTheOldFile() throws IOException {
    Path file = Files.writeString(directory.resolve("out.csv"), "old");
    try (OutputFile out = OutputFile.create(file)) {
      out.stream().write('x');
    }
    assertThat(file).hasContent("old");
    assertThat(Records.list(directory, "")).containsExactly(file);
  }

  @Test
  void commitKeepsALinkAndThePermissions() throws IOException {
    Path file = Files.writeString(directory.resolve("real.csv"), "old");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
    Path link = Files.createSymbolicLink(directory.resolve("link.csv"), Path.of("real.csv"));
    writeX(link);
    assertThat(link).isSymbolicLink();
    assertThat(file).hasContent("x");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
  }

  @Test
  void namedPipeIsWrittenAndNotReplaced() throws Exception {
    Path pipe = directory.resolve("pipe");
    assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor()).isZero();
    Process cat = new ProcessBuilder("cat", pipe.toString()).start();
    try {
      writeX(pipe);
      assertThat(Files.isRegularFile(pipe)).isFalse();
      assertThat(cat.getInputStream()).hasContent("x");
    } finally {
      cat.destroy();
    }
  }

  private static void writeX(Path file) throws IOException {
    try (OutputFile out = OutputFile.create(file)) {
      out.stream().write('x');
      out.commit();
    }
  }
}
