package dev.weir.formats.internal;

import dev.weir.Row;
import dev.weir.internal.ByteSink;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/**
 * Rows that are written once and then read in order, any number of times. They lie in blocks in a
 * temporary file, which goes when it is closed or the process ends. Blocks and rows each follow
 * their length.
 */
final class RowSpool implements Closeable {
  private final FileChannel file;
  private final ByteSink block = new ByteSink(1024);
  private final Row row = new Row();
  private boolean reading;
  private int position;

  RowSpool() throws IOException {
    file =
        FileChannel.open(
            Files.createTempFile("weir-", ".rows"),
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE);
    block.claim(Integer.BYTES);
  }

  void add(Row values) throws IOException {
    int header = block.claim(Integer.BYTES);
    block.buffer().putInt(header, values.length());
    block.put(values.buffer(), values.offset(), values.length());
    if (block.length() >= Limits.BATCH_BYTES) {
      writeBlock();
    }
  }

  private void writeBlock() throws IOException {
    block.buffer().putInt(0, block.length() - Integer.BYTES);
    ByteBuffer bytes = ByteBuffer.wrap(block.array(), 0, block.length());
    try {
      while (bytes.hasRemaining()) {
        file.write(bytes);
      }
    } catch (IOException e) {
      String directory = System.getProperty("java.io.tmpdir");
      throw new IOException("cannot hold the output in " + directory + ": " + e.getMessage(), e);
    }
    block.truncate(Integer.BYTES);
  }

  /** Goes to the first row. No more may be added. */
  void rewind() throws IOException {
    if (!reading && block.length() > Integer.BYTES) {
      writeBlock();
    }
    reading = true;
    file.position(0);
    block.clear();
    position = 0;
  }

  /** The next row, valid until the one after it; null at the end. */
  @Nullable Row next() throws IOException {
    if (position == block.length()) {
      if (file.position() == file.size()) {
        return null;
      }
      read(Integer.BYTES);
      read(block.buffer().getInt(0));
      position = 0;
    }
    int length = block.buffer().getInt(position);
    position += Integer.BYTES + length;
    return row.wrap(block.buffer(), position - length, length);
  }

  private void read(int length) throws IOException {
    block.clear();
    block.claim(length);
    ByteBuffer bytes = ByteBuffer.wrap(block.array(), 0, length);
    while (bytes.hasRemaining()) {
      if (file.read(bytes) < 0) {
        throw new EOFException("the temporary file of output rows is cut short");
      }
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
