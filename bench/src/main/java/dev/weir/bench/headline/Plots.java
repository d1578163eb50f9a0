package dev.weir.bench.headline;

import dev.weir.bench.plot.BarPlot;
import dev.weir.bench.plot.LinePlot;
import dev.weir.bench.workload.Distribution;
import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** The headline's pictures, of whichever cases have run. */
final class Plots {
  private final Map<Distribution, Map<String, Double>> rates = new EnumMap<>(Distribution.class);
  private final Map<Integer, Measurement> latencies = new TreeMap<>();

  void addRate(Distribution keys, String contender, Entry rate) {
    rates.computeIfAbsent(keys, unused -> new TreeMap<>()).put(contender, rate.value());
  }

  void addLatencies(int eventsPerSecond, Measurement percentiles) {
    latencies.put(eventsPerSecond, percentiles);
  }

  void write(Path directory) throws IOException {
    if (!rates.isEmpty()) {
      BarPlot plot = new BarPlot("Events a second, with the table on disk and equal memory");
      rates.forEach(
          (keys, contenders) ->
              contenders.forEach((name, rate) -> plot.add(title(keys), name, rate)));
      plot.write(directory.resolve("out-of-core.svg"));
    }
    if (!latencies.isEmpty()) {
      LinePlot plot = new LinePlot("Latency under load", "Events a second", "Milliseconds");
      for (String percentile : List.of("p50", "p99")) {
        latencies.forEach(
            (rate, load) -> plot.add(percentile, rate, load.median(percentile + "_us") / 1e3));
      }
      plot.logX().logY().write(directory.resolve("latency.svg"));
    }
  }

  private static String title(Distribution keys) {
    return keys == Distribution.UNIFORM
        ? "Uniform keys"
        : "Zipf, hot keys " + keys.name().toLowerCase(Locale.ROOT);
  }
}
