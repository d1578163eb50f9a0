package dev.weir.bench.soak;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * One process's samples. Their first quarter is a warm-up. A gauge has grown if its median in the
 * last quarter is above its upper quartile in the second, by more than its slack: merges make a
 * sawtooth, which that lets pass.
 */
final class Trend {
  private final String process;
  private final List<long[]> samples = new ArrayList<>();

  Trend(String process) {
    this.process = process;
  }

  void add(long[] sample) {
    samples.add(sample);
  }

  List<Gauge> grown() {
    return Arrays.stream(Gauge.values())
        .filter(gauge -> quartile(gauge, 3, 2) > quartile(gauge, 1, 3) + gauge.slack)
        .toList();
  }

  @SuppressWarnings("EnumOrdinal")
  private long quartile(Gauge gauge, int quarter, int quartile) {
    int size = samples.size();
    long[] sorted =
        samples.subList(size * quarter / 4, size * (quarter + 1) / 4).stream()
            .mapToLong(sample -> sample[gauge.ordinal()])
            .sorted()
            .toArray();
    return sorted[(sorted.length - 1) * quartile / 4];
  }

  @Override
  public String toString() {
    StringBuilder table = new StringBuilder(process + ", the median of each quarter:\n");
    List<Gauge> grown = grown();
    for (Gauge gauge : Gauge.values()) {
      table.append("  %-22s".formatted(gauge.label));
      for (int quarter = 0; quarter < 4; quarter++) {
        table.append("%,10d".formatted(quartile(gauge, quarter, 2)));
      }
      table.append(grown.contains(gauge) ? "  GROWS\n" : "  flat\n");
    }
    return table.toString();
  }
}
