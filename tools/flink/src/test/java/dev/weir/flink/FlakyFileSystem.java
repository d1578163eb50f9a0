package dev.weir.flink;

import java.io.IOException;
import java.net.URI;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.FileSystemFactory;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.local.LocalFileSystem;

/** The local disk under the scheme {@code flaky}, where a step can fail just after it is done. */
public final class FlakyFileSystem extends LocalFileSystem implements FileSystemFactory {
  /** For each of these endings, making one file with such a name fails. */
  static final Set<String> FAILURES = ConcurrentHashMap.newKeySet();

  @Override
  public String getScheme() {
    return "flaky";
  }

  @Override
  public URI getUri() {
    return URI.create("flaky:///");
  }

  @Override
  public FileSystem create(URI uri) {
    return this;
  }

  @Override
  public FSDataOutputStream create(Path file, WriteMode mode) throws IOException {
    super.create(file, mode).close();
    failOnce(file);
    return super.create(file, WriteMode.OVERWRITE);
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    boolean renamed = super.rename(from, to);
    failOnce(to);
    return renamed;
  }

  private static void failOnce(Path file) throws IOException {
    if (FAILURES.remove(file.getName().replaceFirst(".*\\.", "."))) {
      throw new IOException("injected at " + file);
    }
  }
}
