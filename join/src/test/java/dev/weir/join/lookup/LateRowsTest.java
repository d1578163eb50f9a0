package dev.weir.join.lookup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Column;
import dev.weir.IoMode;
import dev.weir.KeyBuilder;
import dev.weir.engine.Table;
import dev.weir.engine.TableWriter;
import dev.weir.engine.internal.write.Geometry;
import dev.weir.join.JoinType;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class LateRowsTest extends ChangingTableFixture {
  private static final Duration LONG = Duration.ofMinutes(2);

  @ParameterizedTest
  @CsvSource({
    "true, false, false",
    "true, true, false",
    "true, true, true",
    "false, false, false",
    "false, true, false",
    "false, true, true"
  })
  void rowIsFoundWhileFullParkingKeepsTheStageFromEmptying(
      boolean ordered, boolean merged, boolean asOf) throws IOException {
    Master.tens(path, 50_000, 100, new Geometry(1024, 8, 64 << 20));
    List<String> late = new ArrayList<>();
    LookupSink sink =
        (payload, offset, length, row) -> {
          if (payload.getLong(offset) == 15) {
            late.add(row.text("value"));
          }
        };
    try (Table table = Table.open(path, IoMode.READ);
        TableWriter writer = writer()) {
      LookupJoin.Builder builder =
          LookupJoin.against(table)
              .strategy(Strategy.HYBRID)
              .ordered(ordered)
              .memoryBytes(2 << 20)
              .waitForRow(LONG);
      try (PolledLookupJoin join = (asOf ? builder.asOf(BigDecimal.ONE) : builder).polled(sink)) {
        KeyBuilder key = table.newKey();
        UnsafeBuffer payload = new UnsafeBuffer(new byte[Long.BYTES]);
        payload.putLong(0, 15);
        for (int refusals = 0; refusals < 2000; ) {
          if (join.offer(key.reset().add(payload.getLong(0)), payload, 0, Long.BYTES)) {
            payload.putLong(0, 100 + 5L * random.nextInt(99_000));
            refusals = 0;
          } else {
            join.poll(4096);
            refusals++;
          }
        }
        writer.upsert(asOf ? "14" : "15", "late");
        for (int id = 100; id < 20_000; id += 10) {
          writer.upsert(Integer.toString(id), "y".repeat(200));
        }
        writer.commit();
        if (merged) {
          writer.compact();
        }
        pollUntilQuiet(join);
      }
    }
    assertThat(late).containsExactly("late");
  }

  private void pollUntilQuiet(PolledLookupJoin join) throws IOException {
    for (int polls = 0; polls < 100; polls++) {
      join.poll(1);
    }
  }

  @ParameterizedTest
  @CsvSource({"true, false", "true, true", "false, false", "false, true"})
  void parkedEventLeavesWhenItsRowIsCommitted(boolean ordered, boolean merged) throws IOException {
    rows.add(List.of("1", "1", "there"));
    load(0);
    try (Table table = Table.open(path);
        TableWriter writer = writer();
        PolledLookupJoin join =
            LookupJoin.against(table).ordered(ordered).waitForRow(LONG).polled(transcript)) {
      put(join, table, 0, "2", "1");
      put(join, table, 1, "1", "1");
      put(join, table, 2, "3");
      put(join, table, 3, "");
      long barrier = join.barrier();
      pollUntilQuiet(join);
      assertThat(transcript.byEvent.keySet()).isEqualTo(ordered ? Set.of() : Set.of(1, 3));
      List<Integer> waiting = new ArrayList<>();
      join.forEachWaiting(
          (key, at, keyLength, payload, offset, length) ->
              waiting.add(Transcript.event(payload, offset, length)));
      assertThat(waiting).isEqualTo(ordered ? List.of(0, 1, 2, 3) : List.of(0, 2));

      writer.upsert("3", "9", "late");
      writer.commit();
      if (merged) {
        writer.compact();
      }
      pollUntilQuiet(join);
      assertThat(transcript.byEvent.keySet()).isEqualTo(ordered ? Set.of() : Set.of(1, 2, 3));
      assertThat(join.hasPassed(barrier)).isFalse();

      writer.upsert("2", "1", "later");
      writer.commit();
      pollUntilQuiet(join);
      assertThat(join.hasPassed(barrier)).isTrue();
    }
    assertThat(List.copyOf(transcript.byEvent.keySet()))
        .isEqualTo(ordered ? List.of(0, 1, 2, 3) : List.of(1, 3, 2, 0));
    assertThat(transcript.byEvent)
        .containsEntry(0, List.of("[2, 1, later]", "matched"))
        .containsEntry(1, List.of("[1, 1, there]", "matched"))
        .containsEntry(2, List.of("[3, 9, late]", "matched"))
        .containsEntry(3, List.of("unmatched"));
  }

  @ParameterizedTest
  @MethodSource("options")
  void eventsBeyondTheBudgetEachLeaveOnceAtTheirDeadline(
      Strategy strategy, JoinType type, boolean ordered) throws IOException {
    load(150);
    List<List<String>> keys = Stream.generate(this::key).limit(2000).toList();
    try (Table table = Table.open(path, IoMode.READ);
        PolledLookupJoin join =
            LookupJoin.against(table)
                .strategy(strategy)
                .type(type)
                .ordered(ordered)
                .memoryBytes(300_000)
                .waitForRow(Duration.ofMillis(5))
                .polled(transcript)) {
      for (int event = 0; event < keys.size(); event++) {
        put(join, table, event, keys.get(event).toArray(String[]::new));
      }
      join.drain();
    }
    for (int event = 0; event < keys.size(); event++) {
      assertThat(transcript.byEvent.get(event))
          .isEqualTo(version().expected(type, keys.get(event)));
    }
    if (ordered) {
      assertThat(List.copyOf(transcript.byEvent.keySet())).isSorted();
    }
  }

  @Test
  void fullParkingRefusesEvents() throws IOException {
    load(0);
    try (Table table = Table.open(path);
        PolledLookupJoin join =
            LookupJoin.against(table).memoryBytes(1 << 20).waitForRow(LONG).polled(transcript)) {
      UnsafeBuffer payload = new UnsafeBuffer(new byte[100]);
      for (int offers = 0; offers < 10_000; offers++) {
        join.offer(encode(table, key()), payload, 0, 100);
        join.poll(256);
      }
      assertThat(join.stats().waiting()).isBetween(500L, (1L << 18) / 100);
    }
  }

  @Test
  void threadedJoinOnAnIdleStreamNoticesTheRow() throws Exception {
    load(0);
    CompletableFuture<String> joined = new CompletableFuture<>();
    try (Table table = Table.open(path);
        TableWriter writer = writer();
        LookupJoin<Long> join =
            LookupJoin.against(table)
                .waitForRow(LONG)
                .start(
                    (Long id, KeyBuilder key) -> key.add(id),
                    (id, row) -> joined.complete(row.text("colour")))) {
      join.put(7L);
      while (join.stats().waiting() == 0) {
        Thread.onSpinWait();
      }
      writer.addColumn(new Column("colour"));
      writer.upsert("7", "1", "late", "red");
      writer.commit();
      assertThat(joined.get()).isEqualTo("red");
    }
  }
}
