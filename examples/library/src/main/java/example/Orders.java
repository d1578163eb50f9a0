package example;

import dev.weir.KeyBuilder;
import dev.weir.KeyColumn;
import dev.weir.KeyType;
import dev.weir.Schema;
import dev.weir.engine.Table;
import dev.weir.engine.TableLoader;
import dev.weir.join.JoinType;
import dev.weir.join.lookup.LookupJoin;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Loads a table of products into the directory that is named, and joins orders with it. */
public final class Orders {
  record Order(int number, long productId) {}

  public static void main(String[] args) throws IOException {
    Path path = Path.of(args[0]);
    Schema schema = Schema.of(List.of("id", "name"), new KeyColumn("id", KeyType.INT));
    try (TableLoader loader = TableLoader.into(path, schema).replace(true).start()) {
      loader.add("101", "Kettle");
      loader.add("205", "Desk lamp");
      loader.commit();
    }

    try (Table products = Table.open(path);
        LookupJoin<Order> join =
            LookupJoin.against(products)
                .type(JoinType.LEFT)
                .memoryBytes(50 << 20)
                .start(
                    (Order order, KeyBuilder key) -> key.add(order.productId()),
                    (order, product) -> {
                      String name = product == null ? "unknown" : product.text("name");
                      System.out.println("order " + order.number() + ": " + name);
                    })) {
      join.put(new Order(1, 205));
      join.put(new Order(2, 101));
      join.put(new Order(3, 999));
    }
  }
}
