package dev.weir.bench.headline;

import static dev.weir.bench.headline.Measurement.RATE;
import static dev.weir.bench.headline.Measurement.SECONDS;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.weir.bench.workload.Cache;
import dev.weir.bench.workload.CommonOptions;
import dev.weir.bench.workload.Content;
import dev.weir.bench.workload.Dataset;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import org.agrona.IoUtil;

/**
 * The comparisons of the command line. Weir is timed as a whole process. DuckDB is timed from
 * opening its database to closing it, which spares it a JVM's start; it has all the cores and,
 * unless a case says otherwise, any amount of memory and any order of rows.
 */
final class CliCases implements AutoCloseable {
  private static final int EVENTS_PER_ROW = 2;
  private static final int GET_ROUNDS = 11;
  private static final int DUCKDB_TIMEOUT_SECONDS = 60;
  private static final List<String> JOIN_OPTIONS =
      List.of("--unordered", "", "--unordered --memory 50m", "--memory 50m");

  private final Trials trials;
  private final Report report;
  private final Dataset dataset;
  private final long rows;
  private final int rounds;
  private final Path scratch;
  private final Path output;

  CliCases(Trials trials, Report report) throws IOException {
    this.trials = trials;
    this.report = report;
    rows = trials.quick ? trials.rows / 2 : trials.rows;
    dataset = new Dataset(trials.directory, rows, Content.RANDOM);
    rounds = trials.quick ? 1 : 3;
    scratch = Files.createTempDirectory(Files.createDirectories(trials.directory), "scratch-");
    output = scratch.resolve("output.csv");
  }

  void load() throws IOException, SQLException {
    Path csv = Cache.resident(tableCsv());
    LineDigest expected = LineDigest.of(csv);
    Measurement weir = new Measurement();
    Measurement duckDb = new Measurement();
    for (int round = 0; round < rounds; round++) {
      Path table = scratch.resolve("loaded.weir");
      addRate(weir, rows, loadWeir(table));
      weir("dump", table, "-o", output);
      expected.check("weir load", output);
      IoUtil.delete(table.toFile(), false);
      Path database = scratch.resolve("loaded.duckdb");
      addRate(duckDb, rows, loadDuckDb(database));
      duckDb(database, new Properties(), "COPY master TO " + literal(output));
      expected.check("DuckDB's load", output);
      Files.delete(database);
    }
    report.compare(
        "CLI load, " + Measurement.round((double) rows) + " unsorted CSV rows",
        entry("weir load", weir).showing(SECONDS),
        entry("DuckDB's sorted CREATE TABLE", duckDb).showing(SECONDS),
        Target.atMost(1));
  }

  void join() throws IOException, SQLException {
    long events = EVENTS_PER_ROW * rows;
    Path stream = Cache.resident(generate("stream", "--events", events, "--zipf", 0));
    Path table = Cache.resident(table());
    Path database = Cache.resident(Cache.get(dataset.path("cli.duckdb"), this::loadDuckDb));
    String query =
        "COPY (SELECT s.*, payload FROM %s s JOIN master USING (id)) TO %s"
            .formatted(
                csv(stream, "event: 'BIGINT', id: 'BIGINT', millis: 'BIGINT'"), literal(output));
    LineDigest expected = expectedJoin(stream);
    List<Measurement> weir = Stream.generate(Measurement::new).limit(JOIN_OPTIONS.size()).toList();
    Measurement duckDb = new Measurement();
    for (int round = 0; round < rounds; round++) {
      addRate(duckDb, events, duckDb(database, reading(), query));
      expected.check("DuckDB's join", output);
      for (int i = 0; i < JOIN_OPTIONS.size(); i++) {
        List<Object> args =
            new ArrayList<>(List.of("join", stream, table, "--on=id", "-o", output));
        Stream.of(JOIN_OPTIONS.get(i).split(" ", -1))
            .filter(arg -> !arg.isEmpty())
            .forEach(args::add);
        addRate(weir.get(i), events, weir(args.toArray()));
        expected.check("weir join " + JOIN_OPTIONS.get(i), output);
      }
    }
    Entry peer = entry("DuckDB's join, any memory and order", duckDb);
    for (int i = 0; i < JOIN_OPTIONS.size(); i++) {
      String command = ("weir join " + JOIN_OPTIONS.get(i)).strip();
      Target target = command.contains("--memory") ? Target.NONE : Target.atLeast(1.5);
      String title = "CLI `%s`, %s events".formatted(command, Measurement.round((double) events));
      report.compare(title, entry(command, weir.get(i)), peer, target);
    }
    Properties limited = reading();
    limited.setProperty("memory_limit", "50MiB");
    try {
      double seconds = duckDb(database, limited, query);
      expected.check("DuckDB's join in 50 MiB", output);
      report.note("DuckDB's join in 50 MiB took " + Measurement.round(seconds) + " s.");
    } catch (SQLException e) {
      String cause = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
      report.note("DuckDB's join in 50 MiB failed: " + cause);
    }
  }

  /** From the generator: each event's line with its row's payload after it. */
  private LineDigest expectedJoin(Path stream) throws IOException {
    byte[] payload = new byte[Dataset.VALUE_BYTES];
    try (Stream<String> lines = Files.lines(stream)) {
      return LineDigest.of(
          lines.map(
              line -> {
                String id = line.substring(line.indexOf(',') + 1, line.lastIndexOf(','));
                if (id.equals("id")) {
                  return line + ",payload";
                }
                dataset.master().payload(dataset.rowOf(Long.parseLong(id)), payload);
                return line + "," + new String(payload, US_ASCII);
              }));
    }
  }

  void get() throws IOException {
    Path table = table();
    long row = rows / 2;
    long key = dataset.master().key(row);
    byte[] payload = new byte[Dataset.VALUE_BYTES];
    dataset.master().payload(row, payload);
    LineDigest expected =
        LineDigest.of(Stream.of("id,payload", key + "," + new String(payload, US_ASCII)));
    Measurement weir = new Measurement();
    Measurement jvm = new Measurement();
    for (int round = 0; round < GET_ROUNDS; round++) {
      jvm.add(SECONDS, time(Fork.java(List.of(), IdleJvm.OneLine.class, List.of())));
      weir.add(SECONDS, weir("get", table, key));
      expected.check("weir get", scratch.resolve("stdout"));
    }
    report.compare(
        "CLI `get`",
        entry("weir get", weir).showing(SECONDS),
        entry("a JVM that prints one line", jvm).showing(SECONDS),
        Target.atMostAbove(0.25, "s"));
  }

  private Entry entry(String name, Measurement measurement) {
    return new Entry(name, trials.keep(name, measurement), RATE);
  }

  private static void addRate(Measurement measurement, long count, double seconds) {
    measurement.add(SECONDS, seconds);
    measurement.add(RATE, count / seconds);
  }

  private Path tableCsv() throws IOException {
    return generate("table");
  }

  private Path table() throws IOException {
    return Cache.get(dataset.path("cli.weir"), this::loadWeir);
  }

  private Path generate(String kind, Object... options) throws IOException {
    weir("--version"); // The launcher builds and prepares what it must, outside any timing.
    return Cache.get(
        dataset.path(kind + ".csv"),
        file -> {
          Stream<Object> args = Stream.of("generate", kind, "--rows", rows, "-o", file);
          weir(Stream.concat(args, Stream.of(options)).toArray());
        });
  }

  private double loadWeir(Path table) throws IOException {
    return weir("load", tableCsv(), table, "--key=id:int");
  }

  private double loadDuckDb(Path database) throws IOException, SQLException {
    String source = csv(tableCsv(), "id: 'BIGINT', payload: 'VARCHAR'");
    return duckDb(
        database, new Properties(), "CREATE TABLE master AS FROM " + source + " ORDER BY id");
  }

  private Properties reading() {
    Properties options = new Properties();
    options.setProperty("duckdb.read_only", "true");
    options.setProperty("preserve_insertion_order", "false");
    options.setProperty("temp_directory", scratch.resolve("spill").toString());
    return options;
  }

  private static double duckDb(Path database, Properties options, String sql) throws SQLException {
    DriverManager.getConnection("jdbc:duckdb:").close(); // Loads the native library.
    long start = System.nanoTime();
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:" + database, options);
        Statement statement = connection.createStatement()) {
      statement.setQueryTimeout(DUCKDB_TIMEOUT_SECONDS);
      statement.execute(sql);
    }
    return (System.nanoTime() - start) / 1e9;
  }

  private static String csv(Path file, String columns) {
    return "read_csv(%s, header = true, auto_detect = false, columns = {%s})"
        .formatted(literal(file), columns);
  }

  private static String literal(Path file) {
    return "'" + file.toString().replace("'", "''") + "'";
  }

  private double weir(Object... args) throws IOException {
    Path launcher = CommonOptions.ROOT.resolve("bin/weir");
    return time(Stream.concat(Stream.of(launcher), Stream.of(args)).map(Object::toString).toList());
  }

  private double time(List<String> command) throws IOException {
    Path errors = scratch.resolve("stderr");
    ProcessBuilder process =
        new ProcessBuilder(command)
            .redirectOutput(Redirect.to(scratch.resolve("stdout").toFile()))
            .redirectError(errors.toFile());
    long start = System.nanoTime();
    if (process.start().onExit().join().exitValue() != 0) {
      throw new IOException(String.join(" ", command) + " failed: " + Files.readString(errors));
    }
    return (System.nanoTime() - start) / 1e9;
  }

  @Override
  public void close() {
    IoUtil.delete(scratch.toFile(), false);
  }
}
