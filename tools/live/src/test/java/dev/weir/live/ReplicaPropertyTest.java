package dev.weir.live;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.live.internal.hub.Limits;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A client that applies its events holds exactly the query's result. */
@Timeout(60)
class ReplicaPropertyTest {
  /**
   * So small that clients often fall out of the buffer and the history, and steps are too large.
   */
  private static final Limits TIGHT = new Limits(100, 100, 100, 1 << 20, 1500, 4000, 2500);

  @TempDir Path directory;

  private final Model model = new Model();
  private final List<Watcher> watchers = new ArrayList<>();

  private final class Watcher {
    final String query;
    final Replica replica = new Replica();
    final LiveClient.Subscription subscription;
    Map<String, Object> params;

    Watcher(LiveClient client, Random random) {
      query = Model.QUERIES.get(watchers.size() % Model.QUERIES.size());
      params = Model.params(query, random);
      subscription = client.subscribe(query, params, replica);
    }

    void move(Random random) {
      params = Model.params(query, random);
      subscription.setParams(params);
    }

    void check() throws Exception {
      Map<String, String> expected = model.result(query, params);
      try {
        Board.await(() -> !replica.readyFor().isEmpty() && replica.rows().equals(expected));
      } catch (AssertionError late) {
        assertThat(replica.rows()).as("%s %s", query, params).isEqualTo(expected);
        throw late;
      }
      assertThat(replica.faults).isEmpty();
    }
  }

  private Board board(int seed) throws IOException {
    return new Board(
        directory,
        Board.QUERIES,
        options -> options.limits(seed % 2 == 0 ? TIGHT : Limits.DEFAULT));
  }

  private void checkAll() throws Exception {
    for (Watcher watcher : watchers) {
      watcher.check();
    }
  }

  private void disturb(Random random, Relay relay, LiveClient client) {
    int choice = random.nextInt(24);
    Watcher watcher = watchers.get(random.nextInt(watchers.size()));
    if (choice < 8) {
      watcher.move(random);
    } else if (choice < 10) {
      watcher.subscription.close();
      watchers.remove(watcher);
      watchers.add(new Watcher(client, random));
    } else if (choice == 10) {
      relay.cutAfter(random.nextInt(1200));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void afterEveryChangeOfRowsParametersOrConnection(int seed) throws Exception {
    Random random = new Random(seed);
    try (Board board = board(seed);
        Relay relay = new Relay(board.server.uri());
        LiveClient client = LiveClient.connect(relay.uri(), null)) {
      while (watchers.size() < 10) {
        watchers.add(new Watcher(client, random));
      }
      for (int step = 0; step < 200; step++) {
        disturb(random, relay, client);
        model.write(board, random, 0, 1);
        checkAll();
      }
      assertThat(watchers).anyMatch(watcher -> watcher.replica.disconnections.get() > 0);
      assertThat(board.notices).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {5, 6, 7, 8})
  void whileOthersWriteDuringSubscriptionsMovesAndReconnects(int seed) throws Exception {
    Random random = new Random(seed);
    int writers = 4;
    ExecutorService pool = Executors.newFixedThreadPool(writers);
    try (Board board = board(seed);
        Relay relay = new Relay(board.server.uri());
        LiveClient client = LiveClient.connect(relay.uri(), null)) {
      while (watchers.size() < 10) {
        watchers.add(new Watcher(client, random));
      }
      for (int round = 0; round < 12; round++) {
        List<Future<?>> writing = new ArrayList<>();
        for (int writer = 0; writer < writers; writer++) {
          Random own = new Random(random.nextLong());
          int number = writer;
          writing.add(
              pool.submit(
                  () ->
                      IntStream.range(0, 15)
                          .forEach(i -> model.write(board, own, number, writers))));
        }
        for (int i = 0; i < 20; i++) {
          disturb(random, relay, client);
          Thread.sleep(random.nextInt(3));
        }
        for (Future<?> each : writing) {
          each.get();
        }
        checkAll();
      }
      assertThat(board.notices).isEmpty();
    } finally {
      pool.shutdownNow();
    }
  }

  @Test
  void acrossRestartsOfTheServer() throws Exception {
    Random random = new Random(9);
    try (Board board = new Board(directory);
        LiveClient client = LiveClient.connect(board.server.uri(), null)) {
      while (watchers.size() < 5) {
        watchers.add(new Watcher(client, random));
      }
      for (int step = 0; step < 120; step++) {
        model.write(board, random, 0, 1);
        if (step % 30 == 15) {
          board.restart();
        } else if (step % 10 == 9) {
          checkAll();
          watchers.get(random.nextInt(watchers.size())).move(random);
        }
      }
    }
  }
}
