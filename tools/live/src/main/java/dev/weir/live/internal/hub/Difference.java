package dev.weir.live.internal.hub;

import dev.weir.Row;
import dev.weir.live.internal.index.IndexClient;
import dev.weir.live.internal.query.Filter;
import dev.weir.live.internal.query.Values;
import java.io.IOException;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** Removes the rows that only a subscriber's old filter matches, and adds those of only its new. */
final class Difference extends Transfer {
  private final View view;
  private final Filter old;
  private IndexClient.@Nullable Rows leaving;
  private IndexClient.@Nullable Rows entering;

  Difference(Subscription subscription, long seq, Filter old) {
    super(subscription, seq, Messages.marker("diff"));
    this.old = old;
    view = subscription.query.view();
  }

  @Override
  byte @Nullable [] next() throws IOException {
    if (entering == null) {
      if (leaving == null) {
        leaving = view.rows(old);
      }
      for (Row row; (row = leaving.next()) != null; ) {
        if (!filter().matches(Values.of(row)) && view.keeps(row)) {
          return Messages.event("remove", Messages.NO_SEQ, view.key(row), null);
        }
      }
      entering = view.rows(filter());
    }
    for (Row row; (row = entering.next()) != null; ) {
      byte[] json = old.matches(Values.of(row)) ? null : view.json(row);
      if (json != null) {
        return Messages.event("add", Messages.NO_SEQ, view.key(row), json);
      }
    }
    return null;
  }

  @Override
  public void close() {
    CloseHelper.closeAll(leaving, entering, view);
  }
}
