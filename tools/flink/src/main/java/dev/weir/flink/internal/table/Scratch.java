package dev.weir.flink.internal.table;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.lang.management.ManagementFactory;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.apache.flink.util.FileUtils;

/**
 * A local directory that does not outlive its use. Its process locks a file beside it, so the next
 * one that needs a directory there can tell what a killed process has left, and delete it.
 */
public final class Scratch implements Closeable {
  private static final String PREFIX = "weir-shard-";
  private static final String LOCK = ".lock";

  /** With the start time, because every container's process may have the same id. */
  private static final String OURS =
      PREFIX
          + ProcessHandle.current().pid()
          + "-"
          + ManagementFactory.getRuntimeMXBean().getStartTime()
          + "-";

  private final Path directory;
  private final Path lockFile;
  private final FileChannel lock;
  private final Thread atExit = new Thread(this::delete, "weir-scratch");

  /** Makes a directory in {@code parent}; in the JVM's temporary one, if that is empty. */
  public Scratch(String parent) throws IOException {
    Path place = Path.of(parent.isEmpty() ? System.getProperty("java.io.tmpdir") : parent);
    sweep(Files.createDirectories(place));
    directory = place.resolve(OURS + UUID.randomUUID());
    lockFile = Path.of(directory + LOCK);
    lock = FileChannel.open(lockFile, CREATE_NEW, WRITE);
    try {
      lock.lock();
      Files.createDirectory(directory);
      Runtime.getRuntime().addShutdownHook(atExit);
    } catch (IOException | RuntimeException e) {
      delete();
      throw e;
    }
  }

  public Path directory() {
    return directory;
  }

  private static synchronized void sweep(Path place) throws IOException {
    try (DirectoryStream<Path> locks = Files.newDirectoryStream(place, PREFIX + "*" + LOCK)) {
      for (Path file : locks) {
        String name = String.valueOf(file.getFileName());
        // Closing any channel on one of this process's own files would drop its lock.
        if (!name.startsWith(OURS)) {
          deleteIfUnlocked(file, place.resolve(name.substring(0, name.length() - LOCK.length())));
        }
      }
    }
  }

  private static void deleteIfUnlocked(Path lockFile, Path directory) {
    try (FileChannel channel = FileChannel.open(lockFile, WRITE)) {
      if (channel.tryLock() != null) {
        FileUtils.deleteDirectory(directory.toFile());
        Files.delete(lockFile);
      }
    } catch (IOException goneOrAnotherUsers) {
      System.getLogger("dev.weir").log(Level.DEBUG, "left " + directory, goneOrAnotherUsers);
    }
  }

  private void delete() {
    try (lock) {
      FileUtils.deleteDirectory(directory.toFile());
      Files.deleteIfExists(lockFile);
    } catch (IOException e) {
      System.getLogger("dev.weir").log(Level.WARNING, "cannot delete " + directory, e);
    }
  }

  @Override
  public void close() {
    delete();
    try {
      Runtime.getRuntime().removeShutdownHook(atExit);
    } catch (IllegalStateException exiting) {
      // The hook runs anyway, and finds nothing left.
    }
  }
}
