package dev.weir.bench.headline;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The measurements of one run. A trial that several comparisons need is run once. */
final class Trials {
  final Path directory;
  final long rows;
  final boolean quick;
  private final int forks;
  private final Map<String, Measurement> done = new LinkedHashMap<>();

  Trials(Path directory, long rows, boolean quick, int forks) {
    this.directory = directory;
    this.rows = rows;
    this.quick = quick;
    this.forks = forks;
  }

  /** A contender's rate in a situation. Both are arguments of {@code weir-bench run}. */
  Entry run(String contender, String situation) throws IOException {
    String command = (contender + " " + situation).strip();
    Measurement measurement = done.get(command);
    if (measurement == null) {
      measurement = new Measurement();
      for (int fork = 0; fork < forks; fork++) {
        Fork.trial(args(command), measurement);
      }
      keep(command, measurement);
    }
    return new Entry("`" + contender + "`", measurement, Measurement.RATE);
  }

  private List<String> args(String command) {
    List<String> args = new ArrayList<>(List.of("--dir=" + directory, "--rows=" + rows));
    if (quick) {
      args.addAll(List.of("--warm-up=1.5", "--seconds=0.5", "--intervals=2"));
    }
    args.addAll(List.of(command.split(" +", -1)));
    return args;
  }

  /**
   * As {@link #runEach}, but in {@link Turns}, for rates that are close. No contender may go on
   * working when it is given no events.
   */
  List<Entry> inTurns(List<String> contenders, String situation) throws IOException {
    String turns = quick ? " --turns " : " --turns --seconds=0.6 --intervals=5 ";
    List<List<String>> commands = new ArrayList<>();
    List<Entry> entries = new ArrayList<>();
    for (String contender : contenders) {
      commands.add(Fork.trialCommand(args(contender + turns + situation)));
      entries.add(new Entry("`" + contender + "`", new Measurement(), Measurement.RATE));
    }
    for (int fork = 0; fork < forks; fork++) {
      Turns.run(commands, entries.stream().map(Entry::measurement).toList());
    }
    for (int i = 0; i < entries.size(); i++) {
      String name = contenders.get(i) + " " + situation + ", in turns #" + done.size();
      keep(name, entries.get(i).measurement());
    }
    return entries;
  }

  List<Entry> runEach(List<String> contenders, String situation) throws IOException {
    List<Entry> entries = new ArrayList<>();
    for (String contender : contenders) {
      entries.add(run(contender, situation));
    }
    return entries;
  }

  /** Shows a measurement as progress, and keeps it for the JSON. */
  Measurement keep(String name, Measurement measurement) {
    System.err.println(name + "\n    " + measurement);
    done.put(name, measurement);
    return measurement;
  }

  Map<String, Measurement> all() {
    return done;
  }
}
