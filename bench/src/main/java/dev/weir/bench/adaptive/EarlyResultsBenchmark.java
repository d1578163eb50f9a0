package dev.weir.bench.adaptive;

import dev.weir.bench.plot.LinePlot;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntConsumer;

/**
 * Counts results against injected time, so its figures are the same on any machine. A row arrives
 * each tick, and a tick of stall pays for {@value #STEPS_PER_TICK} steps of disk work. Each
 * baseline may hold as many rows as Weir did at its peak.
 *
 * <p>Arguments: the directory for the plots, and the names of the experiments; by default all.
 */
public final class EarlyResultsBenchmark {
  private static final int ROWS = 60_000;
  private static final int SEEDS = 3;
  private static final int STEPS_PER_TICK = 20;
  private static final int POINTS = 60;

  /** {@code stalls} are evenly spaced, and together last half as long as the arrivals. */
  private record Experiment(String name, Workload workload, double memoryShare, int stalls) {}

  private static final List<Experiment> EXPERIMENTS =
      List.of(
          new Experiment("uniform", pair(0, false, 0), 0.05, 0),
          new Experiment("zipf-0.5", pair(0.5, false, 0), 0.05, 0),
          new Experiment("zipf-0.8", pair(0.8, false, 0), 0.05, 0),
          new Experiment("zipf-1.1", pair(1.1, false, 0), 0.05, 0),
          new Experiment("clustered", pair(0.8, true, 0), 0.05, 0),
          new Experiment("memory-1", pair(0.8, false, 0), 0.01, 0),
          new Experiment("memory-20", pair(0.8, false, 0), 0.2, 0),
          new Experiment("drift-3", pair(0.8, false, 3), 0.05, 0),
          new Experiment("drift-15", pair(0.8, false, 15), 0.05, 0),
          new Experiment("long-stalls", pair(0.8, false, 0), 0.05, 4),
          new Experiment("short-stalls", pair(0.8, false, 0), 0.05, 199),
          new Experiment("star", triple(false, 0), 0.05, 0),
          new Experiment("chain", triple(true, 0), 0.05, 0),
          new Experiment("star-drift-3", triple(false, 3), 0.05, 0),
          new Experiment("chain-stalls", triple(true, 0), 0.05, 4));

  private EarlyResultsBenchmark() {}

  private static Workload pair(double exponent, boolean clustered, int drifts) {
    return new Workload(2, false, ROWS, 20_000, exponent, clustered, drifts);
  }

  private static Workload triple(boolean chain, int drifts) {
    return new Workload(3, chain, ROWS, 20_000, 0.6, false, drifts);
  }

  public static void main(String[] args) throws IOException {
    Path directory = Path.of(args.length > 0 ? args[0] : "target/stream-join");
    List<String> wanted = List.of(args).subList(Math.min(1, args.length), args.length);
    List<String> names = EXPERIMENTS.stream().map(Experiment::name).toList();
    if (!names.containsAll(wanted)) {
      throw new IllegalArgumentException("the experiments are " + names);
    }
    System.out.println("Percent of all results given before the inputs end");
    for (Experiment experiment : EXPERIMENTS) {
      if (wanted.isEmpty() || wanted.contains(experiment.name)) {
        report(experiment, compare(experiment), directory);
      }
    }
  }

  /** For each contender, its mean percent of all results at each point in time. */
  private static Map<String, double[]> compare(Experiment experiment) throws IOException {
    Workload workload = experiment.workload;
    Map<String, double[]> curves = new LinkedHashMap<>();
    for (int seed = 1; seed <= SEEDS; seed++) {
      List<Event> events = workload.events(seed);
      double percentPerResult = 100.0 / workload.results(events) / SEEDS;
      long budgetBytes = budgetFor(experiment, events);
      Function<String, double[]> curve =
          name -> curves.computeIfAbsent(name, unused -> new double[POINTS + 1]);
      long[] count = {0};
      WeirJoin weir = new WeirJoin(workload, budgetBytes, ids -> count[0]++);
      String name = workload.inputs() == 2 ? "Weir's DINER" : "Weir's MINER";
      drive(
          weir,
          events,
          experiment.stalls,
          point -> curve.apply(name)[point] += count[0] * percentPerResult);
      for (Baseline baseline : Baseline.forInputs(workload.inputs())) {
        count[0] = 0;
        drive(
            baseline.open(workload.inputs(), (int) weir.peakRows(), ids -> count[0]++),
            events,
            experiment.stalls,
            point -> curve.apply(baseline.label)[point] += count[0] * percentPerResult);
      }
    }
    return curves;
  }

  /** Finds by trial the budget in which Weir holds the experiment's share of the rows. */
  private static long budgetFor(Experiment experiment, List<Event> events) throws IOException {
    double rows = experiment.memoryShare * events.size();
    long budgetBytes = (long) (130 * rows);
    for (int trial = 0; trial < 2; trial++) {
      try (WeirJoin join = new WeirJoin(experiment.workload, budgetBytes, ids -> {})) {
        for (Event event : events.subList(0, (int) (2 * rows))) {
          join.put(event);
        }
        budgetBytes = (long) (budgetBytes * rows / join.peakRows());
      }
    }
    return budgetBytes;
  }

  private static void drive(Contender join, List<Event> events, int stalls, IntConsumer sample)
      throws IOException {
    int burstTicks = events.size() / (stalls + 1);
    int stallTicks = stalls == 0 ? 0 : events.size() / 2 / stalls;
    long ticks = events.size() + (long) stalls * stallTicks;
    try (join) {
      for (int tick = 0, next = 0, point = 1; tick < ticks; tick++) {
        if (tick % (burstTicks + stallTicks) < burstTicks) {
          join.put(events.get(next++));
        } else {
          join.work(STEPS_PER_TICK);
        }
        if (tick + 1 == ticks * point / POINTS) {
          sample.accept(point++);
        }
      }
    }
  }

  private static void report(Experiment experiment, Map<String, double[]> curves, Path directory)
      throws IOException {
    Workload workload = experiment.workload;
    String title =
        String.format(
            Locale.ROOT,
            "%d inputs%s, Zipf %.1f%s, memory %.0f%%, %d drifts, %d stalls",
            workload.inputs(),
            workload.chain() ? " in a chain" : "",
            workload.exponent(),
            workload.clustered() ? " clustered" : "",
            100 * experiment.memoryShare,
            workload.drifts(),
            experiment.stalls);
    LinePlot plot = new LinePlot(title, "Time, % of the inputs' span", "Results, % of all");
    List<String> totals = new ArrayList<>();
    curves.forEach(
        (name, curve) -> {
          for (int point = 0; point <= POINTS; point++) {
            plot.add(name, 100.0 * point / POINTS, curve[point]);
          }
          totals.add(String.format(Locale.ROOT, "%s %.2f", name, curve[POINTS]));
        });
    plot.write(directory.resolve(experiment.name + ".svg"));
    System.out.printf("%-13s %s%n", experiment.name, String.join(" | ", totals));
  }
}
