package dev.weir.bench.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import dev.weir.RowBuilder;
import dev.weir.formats.Format;
import dev.weir.formats.internal.OutputColumn;
import dev.weir.formats.internal.ReadOptions;
import dev.weir.formats.internal.RecordBatch;
import dev.weir.formats.internal.RecordReader;
import dev.weir.formats.internal.RecordWriter;
import dev.weir.formats.internal.Source;
import dev.weir.formats.internal.WriteOptions;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Function;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;

/**
 * Reads and writes CSV in memory on one thread, with Weir and with FastCSV in turns, and prints the
 * median rates. Each writer starts from its own form of the rows, and must give back the input.
 */
public final class CsvBenchmark {
  private static final int INPUT_BYTES = 16 << 20;
  private static final int WARM_UP_ROUNDS = 8;
  private static final int ROUNDS = 9;

  private interface Work {
    /** Returns a number that shows that all the work was done. */
    long run() throws IOException;
  }

  private final byte[] csv;
  private final List<RecordBatch> batches = new ArrayList<>();
  private final List<List<String>> records = new ArrayList<>();

  private CsvBenchmark(String header, Function<Random, String> line) throws IOException {
    Random random = new Random(1);
    StringBuilder text = new StringBuilder(header).append('\n');
    while (text.length() < INPUT_BYTES) {
      text.append(line.apply(random)).append('\n');
    }
    csv = text.toString().getBytes(UTF_8);
    try (RecordReader reader = openWeir();
        CsvReader<CsvRecord> peer = openFastCsv()) {
      for (RecordBatch batch = new RecordBatch(); reader.read(batch); batch = new RecordBatch()) {
        batches.add(batch);
      }
      peer.forEach(record -> records.add(record.getFields()));
    }
  }

  public static void main(String[] args) throws IOException {
    System.out.println("| Data | Work | Weir MB/s | FastCSV MB/s | Ratio |\n|---|---|--:|--:|--:|");
    new CsvBenchmark(
            "id,product,quantity",
            r -> r.nextInt(8_000_000) + "," + r.nextInt(4_000_000) + "," + r.nextInt(20))
        .report("3 short numbers");
    new CsvBenchmark(
            "id,name,price,notes",
            r ->
                r.nextInt(4_000_000) + "," + word(r, 20) + "," + r.nextInt(999) + "," + word(r, 90))
        .report("120 B rows");
    new CsvBenchmark(
            "id,name,street",
            r ->
                r.nextInt(4_000_000)
                    + ",\""
                    + word(r, 9)
                    + "é, "
                    + word(r, 7)
                    + "\","
                    + word(r, 30))
        .report("quotes and accents");
  }

  private static String word(Random random, int meanLength) {
    char[] letters = new char[meanLength - 3 + random.nextInt(7)];
    for (int i = 0; i < letters.length; i++) {
      letters[i] = (char) ('a' + random.nextInt(26));
    }
    return new String(letters);
  }

  private void report(String data) throws IOException {
    CRC32C checksum = new CRC32C();
    checksum.update(csv);
    long rows = records.size() - 1L;
    compare(data, "read", rows, this::readWithWeir, () -> readWithFastCsv(false));
    compare(data, "read into rows", rows, this::readWithWeir, () -> readWithFastCsv(true));
    compare(data, "write", checksum.getValue(), this::writeWithWeir, this::writeWithFastCsv);
  }

  private void compare(String data, String what, long expected, Work... works) throws IOException {
    double[][] rates = new double[works.length][ROUNDS];
    for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
      for (int i = 0; i < works.length; i++) {
        long start = System.nanoTime();
        if (works[i].run() != expected) {
          throw new IllegalStateException(data + ", " + what + ": the result is wrong");
        }
        rates[i][Math.max(round, 0)] = csv.length * 1e3 / (System.nanoTime() - start);
      }
    }
    Arrays.stream(rates).forEach(Arrays::sort);
    double weir = rates[0][ROUNDS / 2];
    double peer = rates[1][ROUNDS / 2];
    System.out.printf(
        Locale.ROOT, "| %s | %s | %.0f | %.0f | %.1f |%n", data, what, weir, peer, weir / peer);
  }

  private RecordReader openWeir() throws IOException {
    return Source.stream("memory", new ByteArrayInputStream(csv)).open(ReadOptions.defaults());
  }

  private CsvReader<CsvRecord> openFastCsv() {
    return CsvReader.builder().ofCsvRecord(new ByteArrayInputStream(csv), UTF_8);
  }

  private long readWithWeir() throws IOException {
    long rows = 0;
    try (RecordReader reader = openWeir()) {
      for (RecordBatch batch = new RecordBatch(); reader.read(batch); ) {
        rows += batch.size();
      }
    }
    return rows;
  }

  /** Encoding the fields as well is what Weir would have to do if it used FastCSV. */
  private long readWithFastCsv(boolean encode) throws IOException {
    long rows = -1;
    RowBuilder row = new RowBuilder();
    try (CsvReader<CsvRecord> reader = openFastCsv()) {
      for (CsvRecord record : reader) {
        row.reset();
        for (int i = 0; encode && i < record.getFieldCount(); i++) {
          row.add(record.getField(i));
        }
        rows++;
      }
    }
    return rows;
  }

  private long writeWithWeir() throws IOException {
    CheckedOutputStream out = sink();
    List<OutputColumn> columns = OutputColumn.allOf(batches.get(0).columns());
    try (RecordWriter writer = RecordWriter.open(out, WriteOptions.of(Format.CSV), columns)) {
      for (RecordBatch batch : batches) {
        for (int i = 0; i < batch.size(); i++) {
          writer.write(batch.row(i));
        }
      }
      writer.finish();
    }
    return out.getChecksum().getValue();
  }

  private long writeWithFastCsv() throws IOException {
    CheckedOutputStream out = sink();
    try (CsvWriter writer = CsvWriter.builder().lineDelimiter(LineDelimiter.LF).build(out)) {
      for (List<String> record : records) {
        writer.writeRecord(record);
      }
    }
    return out.getChecksum().getValue();
  }

  private static CheckedOutputStream sink() {
    return new CheckedOutputStream(OutputStream.nullOutputStream(), new CRC32C());
  }
}
