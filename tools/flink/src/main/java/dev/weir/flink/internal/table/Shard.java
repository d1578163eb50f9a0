package dev.weir.flink.internal.table;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * One published shard: an ordinary table.
 *
 * @param directory relative to the sharded table's
 */
public record Shard(int number, String directory, List<File> files) {
  /** {@code checksum} is the CRC32C of all of it. */
  public record File(String name, long bytes, int checksum) {}

  public void write(DataOutput out) throws IOException {
    out.writeInt(number);
    out.writeUTF(directory);
    out.writeInt(files.size());
    for (File file : files) {
      out.writeUTF(file.name);
      out.writeLong(file.bytes);
      out.writeInt(file.checksum);
    }
  }

  public static Shard read(DataInput in) throws IOException {
    int number = in.readInt();
    String directory = in.readUTF();
    List<File> files = new ArrayList<>();
    for (int count = in.readInt(); files.size() < count; ) {
      String name = in.readUTF();
      if (!name.matches("\\w[\\w.]*")) {
        throw new IOException("'" + name + "' is not the name of a table's file");
      }
      files.add(new File(name, in.readLong(), in.readInt()));
    }
    return new Shard(number, directory, List.copyOf(files));
  }
}
