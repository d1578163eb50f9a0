package dev.weir.live.internal.hub;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * What waits to be sent on one connection, in order. When it overflows, it drops all but the
 * replies and takes nothing else until {@link #reopen}. Safe for any thread.
 */
final class Outbox {
  private static final int MESSAGE_OVERHEAD_BYTES = 48;

  /** A message or a transfer. */
  interface Item {}

  /** Bodies are shared between subscribers. */
  static final class Message implements Item {
    final byte[] head;
    final byte[] body;
    private final @Nullable Subscription subscription;
    private final boolean reply;

    private Message(byte[] head, byte[] body, @Nullable Subscription subscription, boolean reply) {
      this.head = head;
      this.body = body;
      this.subscription = subscription;
      this.reply = reply;
    }

    static Message event(Subscription subscription, byte[] body) {
      return new Message(subscription.head, body, subscription, false);
    }

    static Message progress(byte[] body) {
      return new Message(Messages.NO_ID, body, null, false);
    }

    static Message reply(byte[] head, byte[] body) {
      return new Message(head, body, null, true);
    }

    boolean isWanted() {
      return subscription == null || !subscription.ended;
    }
  }

  private final Deque<Item> items = new ArrayDeque<>();
  private final long maxBytes;
  private final int maxTransfers;
  private long bytes;
  private int transfers;
  private boolean overflowed;

  Outbox(Limits limits) {
    maxBytes = limits.bufferBytes();
    // Each holds a version of its tables.
    maxTransfers = 2 * limits.subscriptionsPerConnection();
  }

  synchronized void add(Item item) {
    if (!overflowed || isReply(item)) {
      items.add(item);
      count(item, 1);
      if (bytes > maxBytes || transfers > maxTransfers) {
        overflow();
      }
    } else if (item instanceof Transfer transfer) {
      transfer.close();
    }
  }

  synchronized @Nullable Item poll() {
    Item item = items.poll();
    if (item != null) {
      count(item, -1);
    }
    return item;
  }

  synchronized void overflow() {
    overflowed = true;
    for (int left = items.size(); left > 0; left--) {
      Item item = requireNonNull(poll());
      if (isReply(item)) {
        items.add(item);
        count(item, 1);
      } else if (item instanceof Transfer transfer) {
        transfer.close();
      }
    }
  }

  synchronized boolean hasOverflowed() {
    return overflowed;
  }

  /** Whether replies alone are too many: the client sends, and does not read. */
  synchronized boolean isFlooded() {
    return bytes > maxBytes;
  }

  synchronized void reopen() {
    overflowed = false;
  }

  private static boolean isReply(Item item) {
    return item instanceof Message message && message.reply;
  }

  private void count(Item item, int sign) {
    if (item instanceof Message message) {
      bytes += sign * (MESSAGE_OVERHEAD_BYTES + (long) message.head.length + message.body.length);
    } else {
      transfers += sign;
    }
  }
}
