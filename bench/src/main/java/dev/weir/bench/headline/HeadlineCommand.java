package dev.weir.bench.headline;

import dev.weir.bench.workload.CommonOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * {@code weir-bench headline}. A missed target is reported; an error or a wrong output fails the
 * run.
 */
@Command(
    name = "weir-bench headline",
    sortOptions = false,
    description = "Measures the lookup join beside its peers, and prints a Markdown table.")
public final class HeadlineCommand {
  enum Case {
    OUT_OF_CORE,
    SORTED_BATCHES,
    BOUNDS,
    INDEX,
    ORDERED,
    RESIDENT,
    TEXT,
    ABSENT,
    STRATEGIES,
    LATENCY,
    MEMORY,
    LARGE,
    CLI_JOIN,
    CLI_LOAD,
    CLI_GET;

    @Override
    public String toString() {
      return CommonOptions.spelling(this);
    }
  }

  @Option(names = "--quick", description = "Shorter trials, fewer cases, and no large table.")
  boolean quick;

  @Option(names = "--json", description = "Also write every sample to this file.")
  @Nullable Path json;

  @Option(names = "--plots", paramLabel = "DIR", description = "Also write SVG plots here.")
  @Nullable Path plotDirectory;

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "CASE",
      description = "${COMPLETION-CANDIDATES}")
  Set<Case> only = EnumSet.noneOf(Case.class);

  @Option(names = "--forks", description = "The JVMs in which each trial runs. Default: 1.")
  int forks = 1;

  @Option(names = "--rows", description = "The table's rows. The targets are for 4000000.")
  long rows = new Settings().rows;

  @Mixin CommonOptions common = new CommonOptions();

  private HeadlineCommand() {}

  public static void main(String[] args) throws IOException {
    System.exit(CommonOptions.parse(new HeadlineCommand(), args).run() ? 0 : 1);
  }

  /** False if a case failed. */
  private boolean run() throws IOException {
    if (json != null) {
      Files.createDirectories(json.toAbsolutePath().resolveSibling(""));
    }
    long start = System.nanoTime();
    Trials trials = new Trials(common.directory, rows, quick, forks);
    Report report = new Report();
    boolean failed = false;
    Plots plots = new Plots();
    JoinCases join = new JoinCases(trials, report, plots);
    try (CliCases cli = new CliCases(trials, report)) {
      for (Case each : Case.values()) {
        if (only.isEmpty() ? !(quick && each == Case.LARGE) : only.contains(each)) {
          try {
            measure(each, join, cli);
          } catch (IOException | SQLException | RuntimeException e) {
            // The other cases take minutes, and are still worth having.
            failed = true;
            report.note("FAILED: " + each + ": " + e.toString().strip());
          }
        }
      }
    }
    report.condition("rows", rows);
    report.condition("cores", Runtime.getRuntime().availableProcessors());
    report.condition("pinning", Fork.canPin() ? "taskset" : "none, as taskset is missing");
    report.condition("java", Runtime.version());
    report.condition("system", System.getProperty("os.name") + " " + System.getProperty("os.arch"));
    report.condition("length", quick ? "quick" : "full");
    report.condition("seconds", (System.nanoTime() - start) / 1_000_000_000);
    System.out.print(report.markdown());
    if (json != null) {
      report.writeJson(json, trials.all());
    }
    if (plotDirectory != null) {
      plots.write(plotDirectory);
    }
    return !failed;
  }

  private static void measure(Case chosen, JoinCases join, CliCases cli)
      throws IOException, SQLException {
    switch (chosen) {
      case OUT_OF_CORE -> join.outOfCore();
      case SORTED_BATCHES -> join.sortedBatches();
      case BOUNDS -> join.bounds();
      case INDEX -> join.index();
      case ORDERED -> join.ordered();
      case RESIDENT -> join.resident();
      case TEXT -> join.text();
      case ABSENT -> join.absent();
      case STRATEGIES -> join.strategies();
      case LATENCY -> join.latency();
      case MEMORY -> join.memory();
      case LARGE -> join.large();
      case CLI_JOIN -> cli.join();
      case CLI_LOAD -> cli.load();
      case CLI_GET -> cli.get();
    }
  }
}
