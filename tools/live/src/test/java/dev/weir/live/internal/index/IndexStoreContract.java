package dev.weir.live.internal.index;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.engine.Table;
import dev.weir.live.internal.query.Filter;
import dev.weir.live.internal.query.Shape;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The contract of the clients that keep an index, which must pass it without a scan. */
abstract class IndexStoreContract extends IndexClientContract {
  final String name = "weir_" + UUID.randomUUID().toString().replace("-", "");

  private int rebuilds;
  private int offered;
  private long allowedScans;

  abstract IndexStore store(List<Shape> shapes);

  /** Removes the index behind its client's back. */
  abstract void lose() throws Exception;

  private final class Watched implements IndexStore {
    private final IndexStore store;

    Watched(IndexStore store) {
      this.store = store;
    }

    @Override
    public String stamp() throws IOException {
      return store.stamp();
    }

    @Override
    public void rebuild(Entries entries, String stamp) throws IOException {
      rebuilds++;
      store.rebuild(entries, stamp);
    }

    @Override
    public void update(String from, Entries entries, String to) throws IOException {
      store.update(from, entries, to);
    }

    @Override
    public void search(Filter filter, String stamp, Candidates keys) throws IOException {
      store.search(filter, stamp, keys);
      offered = keys.sorted().size();
    }

    @Override
    public void close() throws IOException {
      store.close();
    }
  }

  @Override
  IndexClient open() {
    List<Shape> shapes =
        queries.values().stream().flatMap(query -> query.shapes().stream()).distinct().toList();
    StoreClient opened = new StoreClient(table, shapes, new Watched(store(shapes)), notices::add);
    opened.catchUp();
    return opened;
  }

  private StoreClient client() {
    return (StoreClient) client;
  }

  @Override
  void catchUp() {
    client().catchUp();
  }

  @AfterEach
  void indexHasAnswered() {
    if (client != null) {
      assertThat(client().scans())
          .as("scans, with the notices %s", notices)
          .isEqualTo(allowedScans);
    }
  }

  @Test
  void indexOffersNoRowInVainUnlessValuesAreLong() throws IOException {
    client = open();
    change();
    catchUp();
    try (Table latest = table.pin()) {
      for (int round = 0; round < 8; round++) {
        for (Items.Question question : Items.questions(random)) {
          int found = check(question, latest, rows);
          if (!question.params().contains("é")) {
            assertThat(offered).as(question.query() + question.params()).isEqualTo(found);
          }
        }
      }
    }
  }

  @Test
  void restartAppliesWhatItMissedAndBuildsAnewOnlyIfTheIndexIsGone() throws Exception {
    client = open();
    client().close();
    change();
    client = open();
    check(2);
    assertThat(rebuilds).isEqualTo(1);
    indexHasAnswered();

    client().close();
    lose();
    client = open();
    check(2);
    assertThat(rebuilds).isEqualTo(2);
  }

  /** For stores that another process holds. */
  void checkLossWhileInUse() throws Exception {
    client = open();
    lose();
    check(1);
    allowedScans = client().scans();
    assertThat(allowedScans).isPositive();
    change();
    catchUp();
    check(2);
    assertThat(notices).hasSize(2).endsWith("the index is in use again");
    notices.clear();
  }
}
