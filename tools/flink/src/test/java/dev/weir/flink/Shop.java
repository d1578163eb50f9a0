package dev.weir.flink;

import dev.weir.KeyBuilder;
import dev.weir.KeyColumn;
import dev.weir.KeyType;
import dev.weir.Row;
import dev.weir.RowBuilder;
import dev.weir.Schema;
import dev.weir.engine.Table;
import dev.weir.engine.TableLoader;
import dev.weir.join.JoinType;
import dev.weir.join.lookup.LookupJoin;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * A table of offers under (product, seller), and orders that are numbers. An order names only a
 * product, which has no, one or several offers; some name none.
 */
final class Shop {
  static final int OFFERS = 30_000;
  static final Schema SCHEMA =
      Schema.of(
          List.of("product", "seller", "price", "notes"),
          new KeyColumn("product", KeyType.INT),
          new KeyColumn("seller", KeyType.TEXT));

  private static final int PRODUCTS = 25_000;

  private Shop() {}

  /** The notes make the table larger than the joins' memory, so that events wait. */
  static void offer(long number, RowBuilder row) {
    SplittableRandom random = new SplittableRandom(number);
    byte[] notes = new byte[600];
    row.add(random.nextInt(PRODUCTS)).add("s" + random.nextInt(2)).add(number);
    random.nextBytes(notes);
    row.add(notes);
  }

  static Long productOf(long order) {
    return order % 97 == 0 ? null : (Long) new SplittableRandom(~order).nextLong(PRODUCTS);
  }

  static void key(long order, KeyBuilder key) {
    Long product = productOf(order);
    if (product == null) {
      key.addNull();
    } else {
      key.add(product);
    }
  }

  static String line(long order, Row offer) {
    return order + "," + (offer == null ? null : offer.text("price"));
  }

  static Path load(Path table) throws IOException {
    try (TableLoader loader = TableLoader.into(table, SCHEMA).start()) {
      RowBuilder row = new RowBuilder();
      for (int number = 0; number < OFFERS; number++) {
        offer(number, row.reset());
        loader.add(row.row());
      }
      loader.commit();
    }
    return table;
  }

  /** Adds the build of the same rows as shards. */
  static void build(StreamExecutionEnvironment job, Path table, int shards, Path scratch)
      throws IOException {
    job.setRuntimeMode(RuntimeExecutionMode.BATCH);
    ShardedTable.into(table.toString(), SCHEMA, shards)
        .shardBy("product")
        .memoryBytes(4 << 20)
        .localDirectory(scratch.toString())
        .load(job.fromSequence(0, OFFERS - 1), Shop::offer);
  }

  /** What the embedded join gives for the first orders, sorted. */
  static List<String> expected(Path table, JoinType type, long orders) throws IOException {
    List<String> lines = new ArrayList<>();
    try (Table offers = Table.open(table);
        LookupJoin<Long> join =
            LookupJoin.against(offers)
                .type(type)
                .start(Shop::key, (Long order, Row offer) -> lines.add(line(order, offer)))) {
      for (long order = 0; order < orders; order++) {
        join.put(order);
      }
    }
    return lines.stream().sorted().toList();
  }
}
