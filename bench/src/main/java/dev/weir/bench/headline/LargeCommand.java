package dev.weir.bench.headline;

import dev.weir.bench.workload.CommonOptions;
import dev.weir.bench.workload.Content;
import dev.weir.bench.workload.Dataset;
import dev.weir.engine.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code weir-bench large}. The table stays, for the headline's large case. */
@Command(
    name = "weir-bench large",
    description = "Loads over 4 GiB of unsorted rows and joins them, with a heap of 256 MB.")
public final class LargeCommand {
  private static final long ROWS = 40_000_000;
  private static final long MIN_BYTES = 4L << 30;

  @Mixin CommonOptions common = new CommonOptions();

  private LargeCommand() {}

  public static void main(String[] args) throws IOException {
    String directory = CommonOptions.parse(new LargeCommand(), args).common.directory.toString();
    List<String> load = Fork.java(Fork.SMALL_HEAP, Load.class, List.of(directory));
    System.out.println("load: " + Fork.run(load, new Measurement()));
    for (String io : List.of("direct", "mmap")) {
      List<String> join = List.of("weir", "--dir=" + directory, "--rows=" + ROWS, "--io=" + io);
      System.out.println("join, " + io + ": " + Fork.trial(join, new Measurement()));
    }
  }

  /** Loads the table afresh, in a JVM of its own. */
  static final class Load {
    private Load() {}

    public static void main(String[] args) throws IOException {
      Dataset dataset = new Dataset(Path.of(args[0]), ROWS, Content.RANDOM);
      long start = System.nanoTime();
      if (Files.exists(dataset.path("weir"))) {
        dataset.load(dataset.table());
      }
      try (Table table = Table.open(dataset.table())) {
        if (table.info().rows() != ROWS || table.info().bytes() <= MIN_BYTES) {
          throw new IllegalStateException("not " + ROWS + " rows in over 4 GiB: " + table.info());
        }
        Measurement load = new Measurement();
        load.add(Measurement.SECONDS, (System.nanoTime() - start) / 1e9);
        load.add("table_mib", table.info().bytes() / Measurement.MIB);
        IdleJvm.peakRssMib().ifPresent(mib -> load.add(Measurement.RSS, mib));
        load.send();
      }
    }
  }
}
