package dev.weir.bench.adaptive;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One suite for the baselines and the product: a wrong join would win any comparison. */
class ContenderTest {
  private static final int IDS = 1000;

  @ParameterizedTest(name = "{0}, {1} inputs")
  @CsvSource({
    "XJOIN, 2",
    "HMJ, 2",
    "RPJ, 2",
    "FINE_RPJ, 2",
    "PRINTED_DINER, 2",
    "MJOIN, 2",
    "MJOIN, 3",
    "MJOIN, 4",
    "WEIR, 2",
    "WEIR, 3"
  })
  void everyResultComesExactlyOnce(String name, int inputs) throws IOException {
    boolean weir = name.equals("WEIR");
    for (int seed = 0; seed < (weir || name.equals("FINE_RPJ") ? 30 : 200); seed++) {
      Random random = new Random(seed * 0x9E3779B97F4A7C15L);
      // The product's least budget holds a hundred rows; its own tests go down to a few.
      int rows = random.nextInt(weir ? 400 : 100);
      int keys = random.nextInt(8) == 0 && inputs == 2 ? 1 : 3 + random.nextInt(40);
      boolean chain = inputs > 2 && random.nextBoolean();
      Workload workload = new Workload(inputs, chain, rows, keys, random.nextDouble(), false, 0);
      int firstInputEnds = random.nextInt(3) == 0 ? random.nextInt(3) * rows / 4 : rows;
      List<Event> events =
          workload.events(seed).stream()
              .filter(e -> e.input() > 0 || e.id() < firstInputEnds)
              .toList();

      List<Long> found = new ArrayList<>();
      Contender.Results results =
          ids -> {
            long id = 0;
            for (int input = 0; input < inputs; input++) {
              id = id * IDS + ids.applyAsInt(input);
            }
            found.add(id);
          };
      try (Contender join =
          weir
              ? new WeirJoin(workload, inputs * 14_000L, results)
              : Baseline.valueOf(name).open(inputs, 1 + random.nextInt(30), results)) {
        for (Event event : events) {
          join.put(event);
          if (random.nextInt(6) == 0) {
            join.work(1 + random.nextInt(40));
          }
        }
        join.finish();
      }

      List<Long> expected = new ArrayList<>();
      events.stream()
          .filter(e -> e.input() == 0)
          .forEach(e -> loop(events, inputs, e, e.id(), expected));
      assertThat(found.stream().sorted().toList()).as("seed %d", seed).isEqualTo(expected);
      assertThat(workload.results(events)).isEqualTo(expected.size());
    }
  }

  private static void loop(List<Event> events, int inputs, Event last, long id, List<Long> ids) {
    if (last.input() == inputs - 1) {
      ids.add(id);
      return;
    }
    for (Event next : events) {
      if (next.input() == last.input() + 1 && next.left() == last.right()) {
        loop(events, inputs, next, id * IDS + next.id(), ids);
      }
    }
  }
}
