package dev.weir.bench.changes;

import dev.weir.bench.workload.Cache;
import dev.weir.bench.workload.CommonOptions;
import dev.weir.bench.workload.Content;
import dev.weir.bench.workload.Dataset;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.agrona.IoUtil;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A data set, and a directory beside it for stores that a benchmark changes. */
final class Scratch implements AutoCloseable {
  final Dataset dataset;
  private final Path directory;

  /** The options that choose one. */
  static final class Choice {
    @Mixin CommonOptions common = new CommonOptions();

    @Option(names = "--rows", description = "Of 120 random bytes. Default: ${DEFAULT-VALUE}.")
    int rows = 4_000_000;
  }

  Scratch(Choice choice) throws IOException {
    dataset = new Dataset(choice.common.directory, choice.rows, Content.RANDOM);
    directory =
        Files.createTempDirectory(Files.createDirectories(choice.common.directory), "changes-");
  }

  static void run(Callable<?> command, String[] args) {
    int status = new CommandLine(command).setCaseInsensitiveEnumValuesAllowed(true).execute(args);
    if (status != 0) {
      System.exit(status);
    }
  }

  Path path(String name) {
    return directory.resolve(name);
  }

  /** Segments never change, so links to them make a copy. */
  Path copyOfTable() throws IOException {
    Path copy = Files.createDirectory(path("weir"));
    for (Path file : Cache.files(dataset.table())) {
      if (!file.endsWith("lock")) {
        Files.createLink(copy.resolve(file.getFileName()), file);
      }
    }
    return copy;
  }

  @Override
  public void close() {
    IoUtil.delete(directory.toFile(), false);
  }
}
