package dev.weir.bench.cascade;

import dev.weir.bench.workload.CommonOptions;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The whole {@code weir batch-join} command against DuckDB, from TPC-H's CSV files to one. Needs
 * Linux's {@code taskset}; to compare on the same cores, start it on cores 0 and 1 alone.
 *
 * <p>Arguments: a directory for the files, which are kept for the next run; the scale (1); the
 * number of rounds (3), where 0 only compares the results; then any of the {@link Contender}s.
 */
public final class BatchJoinBenchmark {
  private enum Contender {
    TWO_LANES,
    ONE_LANE,
    TWO_LANES_64M,
    DUCKDB_TEXT,
    DUCKDB_TYPED
  }

  private final FileJoin join;
  private final Path output;

  private BatchJoinBenchmark(Path directory, double scale) throws IOException {
    join = Tpch.files(scale, directory.resolve("tpch-" + scale));
    output = directory.resolve("joined.csv");
  }

  public static void main(String[] args) throws IOException, SQLException, InterruptedException {
    Path directory = Path.of(args.length > 0 ? args[0] : "target/batch-join");
    double scale = args.length > 1 ? Double.parseDouble(args[1]) : 1;
    int rounds = args.length > 2 ? Integer.parseInt(args[2]) : 3;
    List<Contender> contenders =
        args.length > 3
            ? Arrays.stream(args).skip(3).map(Contender::valueOf).toList()
            : List.of(Contender.values());
    BatchJoinBenchmark benchmark = new BatchJoinBenchmark(directory, scale);
    try {
      if (rounds == 0) {
        benchmark.check();
      } else {
        benchmark.measure(contenders, rounds);
      }
    } finally {
      Files.deleteIfExists(benchmark.output);
    }
  }

  private void check() throws IOException, SQLException, InterruptedException {
    FileJoin.Digest expected = join.expected();
    for (Contender contender : List.of(Contender.TWO_LANES, Contender.TWO_LANES_64M)) {
      time(contender);
      FileJoin.Digest found = FileJoin.found(output);
      if (!found.equals(expected)) {
        throw new IllegalStateException(contender + " gave " + found + ", DuckDB " + expected);
      }
      System.out.println(contender + " equals DuckDB: " + found);
    }
  }

  private void measure(List<Contender> contenders, int rounds)
      throws IOException, SQLException, InterruptedException {
    // The launcher builds Weir if it must.
    execute(List.of(launcher(), "--version"));
    double[][] seconds = new double[contenders.size()][rounds];
    for (int round = 0; round < rounds; round++) {
      for (int i = 0; i < contenders.size(); i++) {
        seconds[i][round] = time(contenders.get(i));
      }
    }
    double first = DerivationBenchmark.median(seconds[0]);
    for (int i = 0; i < contenders.size(); i++) {
      double median = DerivationBenchmark.median(seconds[i]);
      System.out.printf(
          "%-14s median %6.2f s  %5.2fx the first  %s%n",
          contenders.get(i),
          median,
          median / first,
          Arrays.stream(seconds[i]).mapToObj("%.2f"::formatted).toList());
    }
  }

  private double time(Contender contender) throws IOException, SQLException, InterruptedException {
    Files.deleteIfExists(output);
    for (Path file : join.files()) {
      // Every contender starts with its input in the page cache.
      try (InputStream in = Files.newInputStream(file)) {
        in.transferTo(OutputStream.nullOutputStream());
      }
    }
    return switch (contender) {
      case TWO_LANES -> timeWeir("0,1", "--lanes", "2");
      case ONE_LANE -> timeWeir("0", "--lanes", "1");
      case TWO_LANES_64M -> timeWeir("0,1", "--lanes", "2", "--memory", "64m");
      case DUCKDB_TEXT -> timeDuckDb(true);
      case DUCKDB_TYPED -> timeDuckDb(false);
    };
  }

  private double timeWeir(String cores, String... options)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of("taskset", "-c", cores, launcher()));
    command.addAll(join.weirArguments(output, options));
    long start = System.nanoTime();
    execute(command);
    return (System.nanoTime() - start) / 1e9;
  }

  /** Only the statement is timed, and it may use any amount of memory and any order of rows. */
  private double timeDuckDb(boolean asText) throws SQLException {
    try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duckDb.createStatement()) {
      statement.execute("SET threads = 2; SET preserve_insertion_order = false");
      long start = System.nanoTime();
      statement.execute(
          "COPY (" + join.sql(asText) + ") TO " + FileJoin.literal(output) + " (HEADER)");
      return (System.nanoTime() - start) / 1e9;
    }
  }

  private static String launcher() {
    return CommonOptions.ROOT.resolve("bin/weir").toString();
  }

  private static void execute(List<String> command) throws IOException, InterruptedException {
    int status = new ProcessBuilder(command).inheritIO().start().waitFor();
    if (status != 0) {
      throw new IOException(command + " ended with status " + status);
    }
  }
}
