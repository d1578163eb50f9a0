package dev.weir.bench.cascade;

import dev.weir.bench.cascade.Boxes.Bloomed;
import dev.weir.join.ResultHandler;
import dev.weir.join.cascade.BatchJoin;
import java.io.IOException;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The architectures of Gamma's derivation, in its order, and the product. */
enum Stage {
  /** One hash join after another. */
  PLAIN,
  /** A Bloom filter from each build side screens the probe side. */
  FILTERED,
  /** Every box is replicated, between a split and a merge of its own. */
  PARALLEL,
  /** The merges and splits between filter and join cancel out. */
  CANCELLED,
  /** Between two joins, every lane splits and then every lane merges. */
  ROTATED,
  /** The rotated form with all boxes of a lane in one thread: {@link BatchJoin}. */
  SHIPPED;

  /**
   * What a run did.
   *
   * @param splitTuples how often a tuple was routed to a lane; 0 for the product, which does that
   *     as it makes the tuple
   */
  record Work(long splitTuples, long spilledBytes) {}

  /** The first two stages have one lane, whatever is asked for. */
  Work run(Query query, int lanes, long budgetBytes, IntFunction<ResultHandler> handlers)
      throws IOException {
    if (this == SHIPPED) {
      BatchJoin.Builder builder = BatchJoin.builder().lanes(lanes).memoryBytes(budgetBytes);
      for (int input = 0; input < query.inputs().size(); input++) {
        builder.input(query.inputs().get(input), query.source(input));
      }
      query.conditions().forEach(builder::on);
      BatchJoin join = builder.build();
      join.runPerLane(handlers);
      return new Work(0, join.stats().spilledBytes());
    }
    Boxes boxes =
        new Boxes(query, this == PLAIN || this == FILTERED ? 1 : lanes, budgetBytes, handlers);
    List<Pipe> joined = List.of(boxes.read(0));
    for (int step = 1; step < boxes.steps(); step++) {
      joined = wire(boxes, step, joined, boxes.read(step));
    }
    return boxes.run();
  }

  /** Wires one join to the lanes of the one before, and returns its own lanes' outputs. */
  private List<Pipe> wire(Boxes boxes, int step, List<Pipe> build, Pipe probe) {
    return switch (this) {
      case PLAIN -> List.of(boxes.join(step, 0, build.get(0), probe));
      case FILTERED -> filterAndJoin(boxes, step, build, List.of(probe));
      case PARALLEL -> replicateEachBox(boxes, step, Pipe.merge(build), probe);
      case CANCELLED ->
          filterAndJoin(boxes, step, boxes.split(Pipe.merge(build)), boxes.split(probe));
      case ROTATED, SHIPPED -> filterAndJoin(boxes, step, rotate(boxes, build), boxes.split(probe));
    };
  }

  private static List<Pipe> filterAndJoin(
      Boxes boxes, int step, List<Pipe> builds, List<Pipe> probes) {
    return perLane(
        builds,
        lane -> {
          Bloomed bloomed = boxes.bloom(builds.get(lane));
          return boxes.join(
              step, lane, bloomed.tuples(), boxes.screen(bloomed.filter(), probes.get(lane)));
        });
  }

  private static List<Pipe> replicateEachBox(Boxes boxes, int step, Pipe build, Pipe probe) {
    List<Bloomed> bloomed = boxes.split(build).stream().map(boxes::bloom).toList();
    var filters = boxes.mergeAndSplitFilters(bloomed);
    List<Pipe> unscreened = boxes.split(probe);
    List<Pipe> screened =
        perLane(unscreened, lane -> boxes.screen(filters.get(lane), unscreened.get(lane)));
    List<Pipe> builds = boxes.split(Pipe.merge(bloomed.stream().map(Bloomed::tuples).toList()));
    List<Pipe> probes = boxes.split(Pipe.merge(screened));
    return perLane(builds, lane -> boxes.join(step, lane, builds.get(lane), probes.get(lane)));
  }

  private static List<Pipe> rotate(Boxes boxes, List<Pipe> producers) {
    List<List<Pipe>> shares = producers.stream().map(boxes::split).toList();
    return perLane(
        shares.get(0), lane -> Pipe.merge(shares.stream().map(of -> of.get(lane)).toList()));
  }

  private static List<Pipe> perLane(List<Pipe> lanes, IntFunction<Pipe> box) {
    return IntStream.range(0, lanes.size()).mapToObj(box).toList();
  }
}
