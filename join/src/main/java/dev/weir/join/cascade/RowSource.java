package dev.weir.join.cascade;

import dev.weir.Row;
import java.io.IOException;
import java.util.function.Consumer;

/** The rows of one finite input, which the lanes of a {@link BatchJoin} read side by side. */
@FunctionalInterface
public interface RowSource {
  /**
   * Gives {@code sink} one lane's share of the rows. Each lane calls this once, on its own thread,
   * and between them the calls give every row once. Any division will do; the best hands out the
   * next piece of the input to whichever lane asks, and parses it there.
   *
   * <p>The sink copies the row, and does some of the lane's other work. It may wait for other
   * lanes, so never call it while holding a lock that they need. It throws {@link
   * dev.weir.BadKeyException} for a row whose key is not of its type: catch that to skip the row,
   * or to say where it came from. Let any other exception pass.
   *
   * @param lane from 0 to one less than {@link BatchJoin#lanes}
   */
  void read(int lane, Consumer<Row> sink) throws IOException;

  /** Roughly how large the input is, or {@link Long#MAX_VALUE} if unknown. Small ones go first. */
  default long sizeBytes() {
    return Long.MAX_VALUE;
  }

  /** A source that one lane reads alone. The iterator may reuse its row. */
  static RowSource of(Iterable<Row> rows) {
    return (lane, sink) -> {
      if (lane == 0) {
        rows.forEach(sink);
      }
    };
  }
}
