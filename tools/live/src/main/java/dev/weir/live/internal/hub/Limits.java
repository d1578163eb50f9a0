package dev.weir.live.internal.hub;

/**
 * What clients may use.
 *
 * @param bufferBytes of messages that wait for one connection
 * @param historyBytes of recent changes, for resumption
 * @param stepBytes of the changes that are sent for one commit; past this, subscribers are reset
 */
public record Limits(
    int connections,
    int subscriptionsPerConnection,
    int subscriptions,
    long filterBytes,
    long bufferBytes,
    long historyBytes,
    long stepBytes) {
  public static final Limits DEFAULT =
      new Limits(1000, 1000, 100_000, 256 << 20, 4 << 20, 32 << 20, 64 << 20);
}
