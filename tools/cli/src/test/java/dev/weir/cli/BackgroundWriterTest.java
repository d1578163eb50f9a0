package dev.weir.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.Column;
import dev.weir.RowBuilder;
import dev.weir.formats.Format;
import dev.weir.formats.internal.OutputColumn;
import dev.weir.formats.internal.RecordWriter;
import dev.weir.formats.internal.WriteOptions;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Random;
import org.agrona.LangUtil;
import org.junit.jupiter.api.Test;

class BackgroundWriterTest {
  private static RecordWriter writer(OutputStream out) throws IOException {
    List<OutputColumn> columns =
        List.of(new OutputColumn(new Column("a"), 0, 0), new OutputColumn(new Column("b"), 1, 0));
    return new BackgroundWriter(RecordWriter.open(out, WriteOptions.of(Format.CSV), columns));
  }

  @Test
  void everyFlushShowsAllRecordsInTheirOrderWhateverTheirLength() throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    StringBuilder expected = new StringBuilder("a,b\n");
    Random random = new Random(1);
    RowBuilder first = new RowBuilder();
    RowBuilder second = new RowBuilder();
    try (RecordWriter writer = writer(out)) {
      for (int i = 1; i <= 100_000; i++) {
        String text = "x".repeat(random.nextInt(random.nextInt(10_000) == 0 ? 300_000 : 100));
        writer.write(
            first.reset().add(i).row(), text.isEmpty() ? null : second.reset().add(text).row());
        expected.append(i).append(',').append(text).append('\n');
        if (i % 25_000 == 0) {
          writer.flush();
          assertThat(out.toString(UTF_8).contentEquals(expected)).as("at %d", i).isTrue();
        }
      }
    }
  }

  @Test
  void failedWriteReachesTheCallerAndNothingFollowsIt() throws IOException {
    int[] writes = {0};
    IOException full = new IOException("No space left on device");
    OutputStream out =
        new ByteArrayOutputStream() {
          @Override
          public synchronized void write(byte[] bytes, int offset, int length) {
            writes[0]++;
            LangUtil.rethrowUnchecked(full);
          }
        };
    RowBuilder row = new RowBuilder().add("x".repeat(100));
    try (RecordWriter writer = writer(out)) {
      assertThatThrownBy(
              () -> {
                for (int i = 0; i < 100_000; i++) {
                  writer.write(row.row());
                }
              })
          .isSameAs(full);
      assertThatThrownBy(writer::finish).isSameAs(full);
    }
    assertThat(writes[0]).isOne();
  }
}
