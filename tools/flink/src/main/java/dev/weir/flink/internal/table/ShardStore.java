package dev.weir.flink.internal.table;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.FileSystem.WriteMode;
import org.apache.flink.core.fs.Path;

/**
 * A sharded table's directory, on any Flink file system. No name is ever written twice, because
 * replacing a file is atomic on few of them: a version appears when its list gets its name.
 */
public final class ShardStore {
  private static final String SUFFIX = ".shards";
  private static final int DIGITS = 8;
  private static final int COPY_BYTES = 256 << 10;

  /** Room for millions of files; what is longer fails its checksum. */
  private static final int MAX_LIST_BYTES = 64 << 20;

  private final Path root;
  private final FileSystem fs;

  public ShardStore(String path) throws IOException {
    root = new Path(path);
    fs = root.getFileSystem();
  }

  /** The newest version, if any has been published. */
  public Optional<ShardList> latest() throws IOException {
    List<String> versions = versions();
    if (versions.isEmpty()) {
      return Optional.empty();
    }
    Path file = new Path(root, versions.get(versions.size() - 1));
    try (InputStream in = fs.open(file)) {
      ShardList list = ShardList.decode(in.readNBytes(MAX_LIST_BYTES), file.toString());
      if (list.shards().isEmpty()) {
        throw new IOException(file + ": corrupt: it lists no shards");
      }
      return Optional.of(list);
    }
  }

  /** Whether an ordinary table lies here, which shards would hide. */
  public boolean holdsOrdinaryTable() throws IOException {
    return fs.exists(new Path(root, "manifest"));
  }

  /** Copies a local table to a place of its own, so that a task's attempts cannot mix. */
  public Shard upload(java.nio.file.Path table, String build, int number) throws IOException {
    String directory = build + "/" + number + "-" + UUID.randomUUID();
    List<Shard.File> files = new ArrayList<>();
    try (Stream<java.nio.file.Path> listing = Files.list(table)) {
      for (java.nio.file.Path file : listing.sorted().toList()) {
        String name = String.valueOf(file.getFileName());
        if (!name.equals("lock")) {
          try (InputStream in = Files.newInputStream(file);
              FSDataOutputStream out = create(new Path(root, directory + "/" + name))) {
            files.add(copy(name, in, out));
            sync(out);
          }
        }
      }
    }
    return new Shard(number, directory, files);
  }

  /** Makes a build the newest version, unless an earlier attempt has. */
  public void publish(String build, ShardList list) throws IOException {
    List<String> versions = versions();
    String ending = "-" + build + SUFFIX;
    if (versions.stream().anyMatch(name -> name.endsWith(ending))) {
      return;
    }
    Set<String> used = list.shards().stream().map(Shard::directory).collect(Collectors.toSet());
    for (String name : names(new Path(root, build)).toList()) {
      if (!used.contains(build + "/" + name)) {
        fs.delete(new Path(root, build + "/" + name), true);
      }
    }
    Path draft = new Path(root, build + "/" + UUID.randomUUID() + ".tmp");
    try (FSDataOutputStream out = create(draft)) {
      out.write(list.encode());
      sync(out);
    }
    int last =
        versions.isEmpty() ? 0 : Integer.parseInt(versions.get(versions.size() - 1), 0, DIGITS, 10);
    Path published = new Path(root, String.format(Locale.ROOT, "%08d%s", last + 1, ending));
    if (!fs.rename(draft, published)) {
      throw new IOException("cannot rename " + draft + " to " + published);
    }
  }

  /** Copies a shard into a local directory, and checks each file against the list. */
  void download(Shard shard, java.nio.file.Path directory) throws IOException {
    for (Shard.File listed : shard.files()) {
      Path file = new Path(root, shard.directory() + "/" + listed.name());
      try (InputStream in = fs.open(file);
          OutputStream out = Files.newOutputStream(directory.resolve(listed.name()))) {
        Shard.File found = copy(listed.name(), in, out);
        if (!found.equals(listed)) {
          throw new IOException(
              "%s: corrupt: expected %d bytes with checksum %08x, found %d with %08x"
                  .formatted(
                      file, listed.bytes(), listed.checksum(), found.bytes(), found.checksum()));
        }
      }
    }
  }

  private List<String> versions() throws IOException {
    return names(root)
        .filter(name -> name.endsWith(SUFFIX) && name.matches("\\d{8}-.*"))
        .sorted(Comparator.naturalOrder())
        .toList();
  }

  private Stream<String> names(Path directory) throws IOException {
    FileStatus[] listing = fs.exists(directory) ? fs.listStatus(directory) : new FileStatus[0];
    if (listing == null) {
      throw new IOException("cannot list " + directory);
    }
    return Arrays.stream(listing).map(file -> file.getPath().getName());
  }

  private FSDataOutputStream create(Path file) throws IOException {
    return fs.create(file, WriteMode.NO_OVERWRITE);
  }

  /** Distributed file systems make a file durable as it closes, and some refuse a sync. */
  private void sync(FSDataOutputStream out) throws IOException {
    if (!fs.isDistributedFS()) {
      out.sync();
    }
  }

  private static Shard.File copy(String name, InputStream in, OutputStream out) throws IOException {
    CRC32C crc = new CRC32C();
    byte[] buffer = new byte[COPY_BYTES];
    long bytes = 0;
    for (int read; (read = in.read(buffer)) >= 0; bytes += read) {
      if (Thread.currentThread().isInterrupted()) {
        throw new InterruptedIOException("interrupted while copying " + name);
      }
      crc.update(buffer, 0, read);
      out.write(buffer, 0, read);
    }
    return new Shard.File(name, bytes, (int) crc.getValue());
  }
}
