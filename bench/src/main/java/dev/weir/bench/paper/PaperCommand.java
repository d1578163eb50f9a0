package dev.weir.bench.paper;

import dev.weir.bench.workload.CommonOptions;
import dev.weir.cli.workload.EventKeys.HotKeys;
import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code weir-bench paper}: the experiments of Aziz, Anees and Mehmood (2021). */
@Command(
    name = "weir-bench paper",
    description = "Writes the HYBRIDJOIN paper's Figures 10 to 15 as SVG, and its Table 1.",
    showDefaultValues = true,
    sortOptions = false)
public final class PaperCommand implements Callable<Integer> {
  private enum Part {
    IO,
    SIZE,
    SKEW_CLUSTERED,
    SKEW_SCATTERED,
    MEMORY,
    COST,
    COST_AUTO,
    TABLE_CLUSTERED,
    TABLE_SCATTERED,
    COST_LARGE
  }

  @Parameters(
      paramLabel = "PART",
      showDefaultValue = CommandLine.Help.Visibility.NEVER,
      description = {
        "io (Figure 10), size (11), skew_clustered and skew_scattered (12), memory (13 and 14),"
            + " cost and cost_auto (15), table_clustered and table_scattered (Table 1).",
        "Default: all of those. Also cost_large, on a table ten times the size."
      })
  private List<Part> parts = List.copyOf(EnumSet.complementOf(EnumSet.of(Part.COST_LARGE)));

  @Option(names = "--out", paramLabel = "DIR", description = "Where the results go.")
  Path out = CommonOptions.ROOT.resolve("bench/target/paper");

  @Mixin CommonOptions common = new CommonOptions();

  @Option(names = "--rows", description = "The table's rows. The paper has 4000000.")
  long rows = 1_000_000;

  @Option(names = "--memory", paramLabel = "MIB", description = "The budget. The paper has 50.")
  double mebibytes = 12.5;

  @Option(names = "--seconds", description = "The least time of each measurement.")
  double seconds = 0.5;

  private PaperCommand() {}

  public static void main(String[] args) {
    System.exit(run(args));
  }

  static int run(String... args) {
    return new CommandLine(new PaperCommand())
        .setCaseInsensitiveEnumValuesAllowed(true)
        .execute(args);
  }

  @Override
  public Integer call() throws IOException {
    // The paper's stream follows Zipf's law, and its forerunners sort the table by popularity.
    Bench.Case base = new Bench.Case(rows, mebibytes, 1, HotKeys.CLUSTERED);
    Figures figures = new Figures(new Bench(common.directory, seconds), base, out);
    for (Part part : parts) {
      switch (part) {
        case IO -> figures.ioCost();
        case SIZE -> figures.byTableSize();
        case SKEW_CLUSTERED -> figures.bySkew(HotKeys.CLUSTERED);
        case SKEW_SCATTERED -> figures.bySkew(HotKeys.SCATTERED);
        case MEMORY -> figures.byMemory();
        case COST -> figures.costOfThePapersJoins();
        case COST_AUTO -> figures.costOfAuto();
        case TABLE_CLUSTERED -> figures.table(HotKeys.CLUSTERED);
        case TABLE_SCATTERED -> figures.table(HotKeys.SCATTERED);
        case COST_LARGE -> figures.costOfALargeTable();
      }
    }
    System.out.println("wrote " + out);
    return 0;
  }
}
