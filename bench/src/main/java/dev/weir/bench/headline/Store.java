package dev.weir.bench.headline;

import dev.weir.bench.workload.Dataset;
import java.io.Closeable;
import java.io.IOException;
import org.agrona.DirectBuffer;

/** A peer's form of the table, open for lookups. */
public interface Store extends Closeable {
  /** A reader for one thread. Closing the store closes it. */
  Reader reader();

  /** Looks keys up. */
  interface Reader {
    /** Reports each of the first {@code count} keys that has a row, in any order. */
    void lookUp(long[] keys, int count, Found found) throws IOException;
  }

  /** Receives the {@link Dataset#VALUE_BYTES} of a row, valid only during the call. */
  interface Found {
    void accept(int keyIndex, DirectBuffer row, int offset);
  }

  @Override
  void close();
}
