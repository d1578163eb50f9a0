package dev.weir.join.lookup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.BadKeyException;
import dev.weir.IoMode;
import dev.weir.KeyBuilder;
import dev.weir.KeyColumn;
import dev.weir.KeyType;
import dev.weir.MemoryBudget;
import dev.weir.engine.Table;
import dev.weir.engine.internal.write.Geometry;
import dev.weir.join.JoinType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The two threaded forms: several producers, back-pressure and barriers. */
class ThreadedJoinTest {
  private static final int ROWS = 10_000;
  private static final int PRODUCERS = 3;
  private static final int EVENTS = 30_000;

  @TempDir static Path directory;
  private static Master master;
  private static Table table;

  @BeforeAll
  static void load() throws IOException {
    master = Master.tens(directory.resolve("t"), ROWS, 100, new Geometry(512, 8, 1 << 19));
    table = master.open(IoMode.AUTO);
  }

  @AfterAll
  static void close() {
    table.close();
  }

  private static long keyOf(int event) {
    return event * 7919L % (2 * ROWS) * 5;
  }

  private static String rowOf(int event) {
    long key = keyOf(event);
    return key % 10 == 0 ? master.rows().get((int) (key / 10)).toString() : "null";
  }

  private static LookupJoin.Builder builder(Strategy strategy) {
    return LookupJoin.against(table).type(JoinType.LEFT).strategy(strategy).memoryBytes(600_000);
  }

  private static void produce(IntConsumer put) {
    List<CompletableFuture<Void>> producers = new ArrayList<>();
    for (int p = 0; p < PRODUCERS; p++) {
      int first = p;
      producers.add(
          CompletableFuture.runAsync(
              () -> IntStream.iterate(first, e -> e < EVENTS, e -> e + PRODUCERS).forEach(put),
              task -> new Thread(task).start()));
    }
    producers.forEach(CompletableFuture::join);
  }

  @ParameterizedTest
  @EnumSource
  void objectsFromSeveralProducersKeepEachProducersOrder(Strategy strategy) throws IOException {
    MemoryBudget budget = new MemoryBudget(600_000);
    int[] next = IntStream.range(0, PRODUCERS).toArray();
    try (LookupJoin<Integer> join =
        builder(strategy)
            .memory(budget)
            .start(
                (Integer event, KeyBuilder key) -> key.add(keyOf(event)),
                event -> event % 1000 == 0 ? 100_000 : 16,
                (event, row) -> {
                  assertThat(event).isEqualTo(next[event % PRODUCERS]);
                  assertThat(String.valueOf(row)).isEqualTo(rowOf(event));
                  next[event % PRODUCERS] += PRODUCERS;
                })) {
      produce(join::put);
    }
    assertThat(next).containsExactly(EVENTS, EVENTS + 1, EVENTS + 2);
    assertThat(budget.usedBytes()).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void bytesFromSeveralProducersEachLeaveOnce(Strategy strategy) throws IOException {
    Transcript transcript = new Transcript();
    try (ByteLookupJoin join = builder(strategy).ordered(false).startBytes(transcript)) {
      produce(
          event -> {
            UnsafeBuffer payload = Transcript.payload(event);
            join.put(table.newKey().add(keyOf(event)), payload, 0, payload.capacity());
          });
    }
    assertThat(transcript.byEvent).hasSize(EVENTS);
    transcript.byEvent.forEach((event, lines) -> assertThat(lines.get(0)).isEqualTo(rowOf(event)));
  }

  @Test
  void payloadTooLongForTheRingTravelsBesideIt() throws IOException {
    byte[] sent = Master.noise(new Random(1), 100_000).getBytes(UTF_8);
    byte[] received = new byte[sent.length];
    try (ByteLookupJoin join =
        builder(Strategy.AUTO)
            .startBytes(
                (payload, offset, length, row) -> payload.getBytes(offset, received, 0, length))) {
      join.put(table.newKey().add(10), new UnsafeBuffer(sent), 0, sent.length);
    }
    assertThat(received).isEqualTo(sent);
  }

  @ParameterizedTest
  @EnumSource
  void loneEventOfAnIdleStreamComesOut(Strategy strategy) throws Exception {
    BlockingQueue<String> results = new LinkedBlockingQueue<>();
    try (LookupJoin<Integer> join =
        builder(strategy)
            .start(
                (Integer event, KeyBuilder key) -> key.add(keyOf(event)),
                (event, row) -> results.add(String.valueOf(row)))) {
      for (int event = 0; event < 300; event++) {
        join.put(event);
        assertThat(results.take()).isEqualTo(rowOf(event));
      }
    }
  }

  @Test
  void barrierCompletesOnlyAfterEveryEarlierEventHasLeft() throws IOException {
    boolean[] left = new boolean[EVENTS];
    List<CompletableFuture<Boolean>> verdicts = new ArrayList<>();
    try (LookupJoin<Integer> join =
        builder(Strategy.QAS_HYBRID)
            .ordered(false)
            .start(
                (Integer event, KeyBuilder key) -> key.add(keyOf(event)),
                (event, row) -> left[event] = true)) {
      for (int event = 0; event < EVENTS; event++) {
        join.put(event);
        int earlier = event + 1;
        if (event % 1000 == 0) {
          verdicts.add(
              join.barrier().thenApply(v -> IntStream.range(0, earlier).allMatch(e -> left[e])));
        }
      }
      assertThat(verdicts).hasSize(EVENTS / 1000).allMatch(CompletableFuture::join);
    }
  }

  @Test
  void offerAndAnInterruptedPutRefuseWhileTheHandlerIsBlockedAndNothingIsLost() throws IOException {
    Semaphore gate = new Semaphore(0);
    AtomicInteger results = new AtomicInteger();
    int taken = 0;
    try (LookupJoin<Integer> join =
        builder(Strategy.AUTO)
            .start(
                (Integer event, KeyBuilder key) -> key.add(keyOf(event)),
                (event, row) -> {
                  gate.acquireUninterruptibly();
                  results.incrementAndGet();
                })) {
      while (join.offer(taken)) {
        taken++;
      }
      Thread.currentThread().interrupt();
      try {
        while (true) {
          join.put(taken);
          taken++;
        }
      } catch (UncheckedIOException notTaken) {
        assertThat(Thread.interrupted()).isTrue();
      } finally {
        gate.release(taken);
      }
    }
    assertThat(results).hasValue(taken);
    assertThat(taken).isBetween(1, 600_000 / LookupJoin.DEFAULT_EVENT_BYTES);
  }

  @Test
  void keyOfAnotherTableIsRefused() throws IOException {
    KeyBuilder text = new KeyBuilder(List.of(new KeyColumn("k0", KeyType.TEXT))).add("10");
    UnsafeBuffer payload = new UnsafeBuffer(new byte[0]);
    LookupSink sink = (event, offset, length, row) -> {};
    try (ByteLookupJoin threaded = builder(Strategy.AUTO).startBytes(sink);
        PolledLookupJoin polled = builder(Strategy.AUTO).polled(sink)) {
      assertThatThrownBy(() -> threaded.put(text, payload, 0, 0))
          .isInstanceOf(BadKeyException.class);
      assertThatThrownBy(() -> polled.put(text, payload, 0, 0)).isInstanceOf(BadKeyException.class);
      assertThatThrownBy(() -> polled.offer(text, payload, 0, 0))
          .isInstanceOf(BadKeyException.class);
    }
  }

  @Test
  void badKeyReachesItsProducerAndTheJoinGoesOn() throws IOException {
    List<String> results = new ArrayList<>();
    LookupJoin<String> join =
        builder(Strategy.AUTO)
            .start(
                (String id, KeyBuilder key) -> key.add(id),
                (id, row) -> results.add(row.text("k0")));
    assertThatThrownBy(() -> join.put("4x")).isInstanceOf(BadKeyException.class);
    join.put("010");
    join.close();

    assertThat(results).containsExactly("10");
    assertThatThrownBy(() -> join.put("20")).hasMessage("the join is closed");
    assertThat(join.barrier()).isCompleted();
  }
}
