package dev.weir.live.internal.hub;

import dev.weir.live.internal.query.Filter;

/** One client's interest in one query. */
final class Subscription {
  /**
   * Parameters, as the client sent them and as they were understood.
   *
   * @param stream names the server's numbering, the query and the filter; a resumption needs all
   */
  record Binding(String params, Filter filter, String stream) {
    long bytes() {
      return params.length() + filter.bytes();
    }
  }

  final Session session;
  final String id;
  final byte[] head;
  final LiveQuery query;

  /** Guarded by the hub. */
  Binding binding;

  /** From then on, whatever still waits to be sent for it is dropped. */
  volatile boolean ended;

  Subscription(Session session, String id, LiveQuery query, Binding binding) {
    this.session = session;
    this.id = id;
    this.query = query;
    this.binding = binding;
    head = Messages.head(id);
  }
}
