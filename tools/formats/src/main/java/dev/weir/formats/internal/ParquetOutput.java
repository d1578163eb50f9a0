package dev.weir.formats.internal;

import dev.weir.Row;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.conf.ParquetConfiguration;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** Writes spooled rows as Parquet, in two passes: the first chooses the columns' types. */
final class ParquetOutput extends WriteSupport<Row> {
  /** A row group is built on the heap. */
  private static final long ROW_GROUP_BYTES = 32 << 20;

  private final List<OutputColumn> columns;
  private final List<ParquetEncoding> encodings;
  private @Nullable RecordConsumer consumer;

  private ParquetOutput(List<OutputColumn> columns, List<ParquetEncoding> encodings) {
    this.columns = columns;
    this.encodings = encodings;
  }

  static void write(OutputStream out, List<OutputColumn> columns, RowSpool rows)
      throws IOException {
    if (columns.isEmpty()) {
      throw new IOException("cannot write Parquet without columns: the input is empty");
    }
    List<ParquetColumn> seen = columns.stream().map(ParquetColumn::new).toList();
    rows.rewind();
    for (Row row; (row = rows.next()) != null; ) {
      for (ParquetColumn column : seen) {
        column.observe(row);
      }
    }
    ParquetOutput support =
        new ParquetOutput(columns, seen.stream().map(ParquetColumn::encoding).toList());
    try (ParquetWriter<Row> writer =
        new Builder(new Sink(out), support)
            .withConf(new PlainParquetConfiguration())
            .withCompressionCodec(CompressionCodecName.SNAPPY)
            .withRowGroupSize(ROW_GROUP_BYTES)
            .withMinRowCountForPageSizeCheck(1)
            .build()) {
      rows.rewind();
      for (Row row; (row = rows.next()) != null; ) {
        writer.write(row);
      }
    }
  }

  @Override
  public WriteContext init(ParquetConfiguration configuration) {
    return context();
  }

  @Override
  @SuppressWarnings("deprecation") // Abstract, so it must be here.
  public WriteContext init(Configuration configuration) {
    return context();
  }

  private WriteContext context() {
    List<Type> fields = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      fields.add(encodings.get(i).field(columns.get(i).column().name()));
    }
    return new WriteContext(new MessageType("weir", fields), Map.of());
  }

  @Override
  public void prepareForWrite(RecordConsumer recordConsumer) {
    consumer = recordConsumer;
  }

  @Override
  public void write(Row row) {
    RecordConsumer to = Objects.requireNonNull(consumer);
    to.startMessage();
    for (int i = 0; i < columns.size(); i++) {
      OutputColumn column = columns.get(i);
      if (!row.isNull(column.position())) {
        to.startField(column.column().name(), i);
        add(to, Objects.requireNonNull(encodings.get(i).encode(row, column.position())));
        to.endField(column.column().name(), i);
      }
    }
    to.endMessage();
  }

  private static void add(RecordConsumer to, Object value) {
    if (value instanceof Binary binary) {
      to.addBinary(binary);
    } else if (value instanceof Long whole) {
      to.addLong(whole);
    } else if (value instanceof Integer whole) {
      to.addInteger(whole);
    } else if (value instanceof Double real) {
      to.addDouble(real);
    } else if (value instanceof Float real) {
      to.addFloat(real);
    } else {
      to.addBoolean((Boolean) value);
    }
  }

  private static final class Builder extends ParquetWriter.Builder<Row, Builder> {
    private final ParquetOutput support;

    Builder(Sink sink, ParquetOutput support) {
      super(sink);
      this.support = support;
    }

    @Override
    protected Builder self() {
      return this;
    }

    @Override
    protected WriteSupport<Row> getWriteSupport(ParquetConfiguration configuration) {
      return support;
    }

    @Override
    @SuppressWarnings("deprecation") // Abstract, so it must be here.
    protected WriteSupport<Row> getWriteSupport(Configuration configuration) {
      return support;
    }
  }

  /** The caller's stream as the library wants it. Closing it only flushes. */
  private static final class Sink extends PositionOutputStream
      implements org.apache.parquet.io.OutputFile {
    private final OutputStream out;
    private long position;

    Sink(OutputStream out) {
      this.out = new BufferedOutputStream(out);
    }

    @Override
    public PositionOutputStream create(long blockSizeHint) {
      return this;
    }

    @Override
    public PositionOutputStream createOrOverwrite(long blockSizeHint) {
      return this;
    }

    @Override
    public boolean supportsBlockSize() {
      return false;
    }

    @Override
    public long defaultBlockSize() {
      return 0;
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public void write(int value) throws IOException {
      out.write(value);
      position++;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      out.write(bytes, offset, length);
      position += length;
    }

    @Override
    public void close() throws IOException {
      out.flush();
    }
  }
}
