package dev.weir.bench.adaptive;

import java.io.IOException;
import java.util.function.IntUnaryOperator;

/** A join of streams, as an experiment drives it. */
interface Contender extends AutoCloseable {
  /** Takes a result, as a function from an input to the id of its event. */
  @FunctionalInterface
  interface Results {
    void add(IntUnaryOperator ids);
  }

  void put(Event event) throws IOException;

  /** Uses a stall, in which so many rows can be read from disk or paired. */
  void work(int steps) throws IOException;

  /** Ends the inputs and gives the remaining results. */
  void finish() throws IOException;

  @Override
  default void close() {}
}
