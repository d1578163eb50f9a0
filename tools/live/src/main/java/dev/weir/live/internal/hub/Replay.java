package dev.weir.live.internal.hub;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Sends the events that a subscriber missed while it was away. */
final class Replay extends Transfer {
  private final History history;
  private long sent;

  Replay(Subscription subscription, long since, History history) {
    super(subscription, history.last(), Messages.marker("resume"));
    this.history = history;
    sent = since;
  }

  @Override
  byte @Nullable [] next() throws IOException {
    while (sent < seq()) {
      Delta delta = history.get(++sent);
      if (delta == null) {
        throw new GoneException();
      } else if (delta.query.equals(subscription().query)) {
        boolean had = delta.before != null && filter().matches(delta.before);
        boolean has = delta.after != null && filter().matches(delta.after);
        if (had || has) {
          return delta.event(had, has, sent);
        }
      }
    }
    return null;
  }

  @Override
  public void close() {
    // It holds no table.
  }
}
