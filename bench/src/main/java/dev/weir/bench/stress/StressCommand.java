package dev.weir.bench.stress;

import dev.weir.bench.headline.Fork;
import dev.weir.bench.workload.CommonOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.openjdk.jcstress.Main;

/** {@code weir-bench stress}: takes jcstress's arguments; with none, it runs briefly. */
public final class StressCommand {
  private static final List<String> BRIEF =
      List.of(
          "-sc",
          "false",
          "-f",
          "1",
          "-fsm",
          "1",
          "-iters",
          "2",
          "-time",
          "200",
          "-jvmArgs",
          "-Xmx256m");

  private StressCommand() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    // A process of its own, as jcstress writes its reports to the working directory.
    Path reports = CommonOptions.ROOT.resolve("bench/target/jcstress");
    List<String> command =
        Fork.java(List.of(), Main.class, args.length > 0 ? List.of(args) : BRIEF);
    ProcessBuilder jcstress = new ProcessBuilder(command).inheritIO();
    System.exit(jcstress.directory(Files.createDirectories(reports).toFile()).start().waitFor());
  }
}
