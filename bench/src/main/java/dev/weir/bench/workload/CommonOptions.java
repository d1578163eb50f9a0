package dev.weir.bench.workload;

import dev.weir.join.lookup.Strategy;
import java.nio.file.Path;
import java.util.Locale;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The options that every benchmark takes. */
public final class CommonOptions {
  /** The checkout. */
  public static final Path ROOT = Path.of(System.getProperty("weir.root", "."));

  @Option(names = "--dir", paramLabel = "DIR", description = "Where data sets are built, once.")
  public Path directory = ROOT.resolve("bench/target/data");

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  /** A constant's name on the command line. */
  public static String spelling(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Fills in {@code options}, or ends the process after showing the help or what is wrong. */
  public static <T> T parse(T options, String... args) {
    CommandLine line =
        new CommandLine(options)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setOverwrittenOptionsAllowed(true)
            .registerConverter(
                Strategy.class,
                name -> Strategy.valueOf(name.toUpperCase(Locale.ROOT).replace('-', '_')));
    try {
      if (CommandLine.printHelpIfRequested(line.parseArgs(args))) {
        System.exit(0);
      }
    } catch (ParameterException e) {
      System.err.println(line.getCommandName() + ": " + e.getMessage() + "; see --help");
      System.exit(2);
    }
    return options;
  }
}
