package dev.weir.kafka.internal.join;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Column;
import dev.weir.IoMode;
import dev.weir.KeyColumn;
import dev.weir.KeyType;
import dev.weir.Schema;
import dev.weir.engine.Table;
import dev.weir.engine.TableLoader;
import dev.weir.formats.internal.OutputColumn;
import dev.weir.formats.internal.RecordWriter;
import dev.weir.internal.Threads;
import dev.weir.join.lookup.LookupChain;
import dev.weir.join.lookup.LookupJoin;
import dev.weir.join.lookup.Strategy;
import dev.weir.kafka.Broker;
import dev.weir.kafka.internal.Topic;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** A table of products, a topic of orders, and joins of the two into another topic. */
final class Shop implements AutoCloseable {
  private static final int PRODUCTS = 20_000;

  final Broker broker = Broker.shared();
  final String orders;
  final String enriched;
  final String group;
  final Map<String, String> properties =
      new HashMap<>(Map.of("heartbeat.interval.ms", "100", "retry.backoff.ms", "10"));

  private final Table products;
  private final List<Member> members = new ArrayList<>();
  private int sent;

  /** A join on a thread of its own. */
  final class Member {
    final AtomicLong results = new AtomicLong();
    final TopicJoin join;
    final CompletableFuture<TopicJoin.Stats> done = new CompletableFuture<>();

    /** Runs before each result. */
    volatile Callable<?> hook = () -> null;

    Member(TopicJoin.Builder options) throws IOException {
      join = options.fields(List.of("n", "product")).memoryBytes(16 << 20).open();
    }

    Member start() throws IOException {
      List<OutputColumn> columns =
          List.of(
              new OutputColumn(new Column("n"), 0, 0), new OutputColumn(new Column("name"), 1, 1));
      RecordWriter out = join.writerTo(topic(enriched), columns);
      TopicJoin.Sink sink =
          rows -> {
            try {
              hook.call();
            } catch (Exception e) {
              throw new IOException(e.getMessage(), e);
            }
            out.write(rows);
            results.incrementAndGet();
          };
      members.add(this);
      Threads.start("member", () -> run(sink));
      return this;
    }

    private void run(TopicJoin.Sink sink) {
      TopicJoin.Stats stats;
      try (join) {
        stats = join.run(chain(), sink);
      } catch (Throwable e) {
        done.completeExceptionally(e);
        return;
      }
      done.complete(stats);
    }

    TopicJoin.Stats stop() {
      join.stop();
      return done.join();
    }

    /** Keeps orders coming until it has joined some more. */
    void awaitWork() throws Exception {
      for (long before = results.get(); results.get() == before; ) {
        done.getNow(null);
        order(100);
        Thread.sleep(10);
      }
    }
  }

  Shop(Path directory, int partitions) throws Exception {
    orders = broker.topic(partitions);
    enriched = broker.topic(1);
    group = "group-of-" + orders;
    Schema schema = Schema.of(List.of("id", "name", "text"), new KeyColumn("id", KeyType.INT));
    Random random = new Random(1);
    try (TableLoader loader = TableLoader.into(directory.resolve("products"), schema).start()) {
      for (int id = 0; id < PRODUCTS; id++) {
        loader.add("" + id, "p" + id, new BigInteger(400, random).toString(36));
      }
      loader.commit();
    }
    products = Table.open(directory.resolve("products"), IoMode.READ);
  }

  Topic topic(String name) {
    return Topic.parse(broker.url(name)).withProperties(properties);
  }

  TopicJoin.Builder join() {
    return TopicJoin.from(topic(orders)).group(group);
  }

  /** With a window, so that events overtake each other. */
  LookupChain.Builder chain() {
    return LookupChain.builder()
        .then(
            LookupJoin.against(products).strategy(Strategy.HYBRID),
            (rows, keys) -> keys.get().add(rows[0], 1));
  }

  private static int productOf(int order) {
    return (int) (order * 7919L % PRODUCTS);
  }

  static String event(int order) {
    return "{\"n\":" + order + ",\"product\":" + productOf(order) + "}";
  }

  static String result(int order) {
    return "{\"n\":" + order + ",\"name\":\"p" + productOf(order) + "\"}";
  }

  /** Sends more orders. If all counts are multiples of the partitions, so is each order's place. */
  void order(int count) throws Exception {
    broker.send(orders, IntStream.range(sent, sent + count).mapToObj(Shop::event).toList());
    sent += count;
  }

  /** A result for each order so far, in their order. */
  List<String> expected() {
    return IntStream.range(0, sent).mapToObj(Shop::result).toList();
  }

  void awaitAllCommitted() throws Exception {
    Broker.await(
        () -> {
          members.stream().filter(each -> each.done.isDone()).forEach(each -> each.done.join());
          return broker.committed(group) == sent;
        });
  }

  void assertEachJoinedOnce() {
    assertThat(broker.values(enriched).stream().sorted().toList())
        .isEqualTo(expected().stream().sorted().toList());
  }

  @Override
  public void close() {
    members.forEach(member -> member.join.stop());
    members.forEach(member -> member.done.exceptionally(failure -> null).join());
    products.close();
  }
}
