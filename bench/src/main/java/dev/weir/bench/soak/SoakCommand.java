package dev.weir.bench.soak;

import dev.weir.bench.headline.Fork;
import dev.weir.bench.workload.CommonOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.agrona.IoUtil;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Runs a {@link Soak} in a JVM of its own. */
@Command(
    name = "weir-bench soak",
    showDefaultValues = true,
    description = "Exits with 1 if a checksum is wrong, or if memory, files or disk use grow.")
public final class SoakCommand implements Callable<Integer> {
  /** A heap that is all resident from the start hides no leak beside it, and feigns none. */
  static final List<String> FIXED_HEAP =
      List.of(
          "-Xms192m",
          "-Xmx192m",
          "-XX:+AlwaysPreTouch",
          "-XX:+UseSerialGC",
          "-XX:MarkSweepDeadRatio=0");

  /** About 50 MB, of which a thousandth changes in each commit. */
  private static final History HISTORY = new History(500_000, 1000);

  @Option(names = "--minutes", description = "How long to run.")
  int minutes = 20;

  @Option(names = "--rate", description = "Events a second, at most, in all joins together.")
  int rate = 90_000;

  @Mixin CommonOptions common = new CommonOptions();

  private SoakCommand() {}

  public static void main(String[] args) {
    System.exit(new CommandLine(new SoakCommand()).execute(args));
  }

  @Override
  public Integer call() throws Exception {
    if (minutes < 1 || minutes > 100_000 || rate < 100) {
      System.err.println("--minutes takes 1 to 100000, and --rate at least 100");
      return 2;
    }
    Path scratch = Files.createTempDirectory(Files.createDirectories(common.directory), "soak-");
    List<String> args = List.of(scratch.resolve("table").toString(), "" + minutes * 60, "" + rate);
    Process run = new ProcessBuilder(Fork.java(FIXED_HEAP, Forked.class, args)).inheritIO().start();
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  run.descendants().forEach(ProcessHandle::destroyForcibly);
                  run.destroyForcibly().onExit().join();
                  IoUtil.delete(scratch.toFile(), true);
                }));
    return run.waitFor();
  }

  static final class Forked {
    private Forked() {}

    public static void main(String[] args) throws Exception {
      Soak soak = new Soak(Path.of(args[0]), HISTORY, System.out);
      System.exit(soak.run(Integer.parseInt(args[1]), Integer.parseInt(args[2])) ? 0 : 1);
    }
  }
}
