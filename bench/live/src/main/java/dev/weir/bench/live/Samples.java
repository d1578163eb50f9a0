package dev.weir.bench.live;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** Repeated measurements of one thing. */
final class Samples {
  private final List<Double> values = new ArrayList<>();

  void add(double value) {
    values.add(value);
  }

  /** Measures again and again for so long, and at least once. */
  Samples take(double seconds, Callable<Double> measure) throws Exception {
    long began = System.nanoTime();
    do {
      add(measure.call());
    } while (System.nanoTime() - began < seconds * 1e9);
    return this;
  }

  double mean() {
    return values.stream().mapToDouble(value -> value).average().orElseThrow();
  }

  double median() {
    return values.stream().sorted().toList().get(values.size() / 2);
  }
}
