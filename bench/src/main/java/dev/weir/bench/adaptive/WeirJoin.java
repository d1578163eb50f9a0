package dev.weir.bench.adaptive;

import dev.weir.KeyType;
import dev.weir.Row;
import dev.weir.RowBuilder;
import dev.weir.join.Equality;
import dev.weir.join.Input;
import dev.weir.join.adaptive.PolledStreamJoin;
import dev.weir.join.adaptive.StreamJoin;
import java.io.IOException;
import java.util.Objects;
import java.util.stream.IntStream;

/** The product, through its public API: DINER for two inputs and MINER for more. */
final class WeirJoin implements Contender {
  private final PolledStreamJoin join;
  private final RowBuilder row = new RowBuilder();
  private long peakRows;

  WeirJoin(Workload workload, long budgetBytes, Results results) {
    join =
        describe(workload)
            .memoryBytes(budgetBytes)
            .polled(
                rows ->
                    results.add(
                        input -> Integer.parseInt(Objects.requireNonNull(rows[input].text(0)))));
  }

  static StreamJoin.Builder describe(Workload workload) {
    StreamJoin.Builder builder =
        StreamJoin.of(
            IntStream.range(0, workload.inputs())
                .mapToObj(input -> Input.of("i" + input, "id", "left", "right"))
                .toList());
    String right = workload.chain() ? ".right" : ".left";
    for (int input = 1; input < workload.inputs(); input++) {
      builder.on(new Equality("i" + (input - 1) + right, "i" + input + ".left", KeyType.INT));
    }
    return builder;
  }

  static Row encode(Event event, RowBuilder row) {
    return row.reset().add(event.id()).add(event.left()).add(event.right()).row();
  }

  /** The most rows that it has held in memory. */
  long peakRows() {
    return peakRows;
  }

  @Override
  public void put(Event event) throws IOException {
    join.put(event.input(), encode(event, row));
    peakRows = Math.max(peakRows, join.stats().residentRows());
  }

  @Override
  public void work(int steps) throws IOException {
    join.work(steps);
  }

  @Override
  public void finish() throws IOException {
    join.finish();
  }

  @Override
  public void close() {
    join.close();
  }
}
