package dev.weir.live.internal.hub;

import static java.util.Objects.requireNonNull;

import dev.weir.live.internal.query.Value;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Items that each want one value to be at least their {@code from} and another to be below their
 * {@code to}. With the same value twice that is a range, and with a row's end and start an overlap.
 * It is a treap by {@code from}, in which each node knows the highest {@code to} beneath it.
 */
final class IntervalTree<T> {
  /** An item's place in the tree. */
  static final class Node<T> {
    private final Value from;
    private final @Nullable Value to;
    private final T item;
    private final long serial;
    private final int priority = ThreadLocalRandom.current().nextInt();
    private @Nullable Node<T> left;
    private @Nullable Node<T> right;
    private @Nullable Value highest;

    private Node(Value from, @Nullable Value to, T item, long serial) {
      this.from = from;
      this.to = to;
      this.item = item;
      this.serial = serial;
    }

    private boolean isBefore(Node<T> other) {
      int order = from.compareTo(other.from);
      return order < 0 || (order == 0 && serial < other.serial);
    }

    private Node<T> with(@Nullable Node<T> newLeft, @Nullable Node<T> newRight) {
      left = newLeft;
      right = newRight;
      highest = higher(higher(to, newLeft), newRight);
      return this;
    }

    private @Nullable Value higher(@Nullable Value end, @Nullable Node<T> child) {
      return child != null && end != null && isBelow(end, child.highest) ? child.highest : end;
    }
  }

  private @Nullable Node<T> root;
  private long serials;

  /** A null {@code to} is above every value. */
  Node<T> add(Value from, @Nullable Value to, T item) {
    Node<T> node = new Node<>(from, to, item, serials++);
    root = insert(root, node.with(null, null));
    return node;
  }

  void remove(Node<T> node) {
    root = remove(requireNonNull(root), node);
  }

  boolean isEmpty() {
    return root == null;
  }

  /** The items with {@code from <= above} and {@code below < to}. */
  void find(Value above, Value below, Consumer<T> found) {
    find(root, above, below, found);
  }

  private void find(@Nullable Node<T> top, Value above, Value below, Consumer<T> found) {
    for (Node<T> at = top; at != null && isBelow(below, at.highest); at = at.right) {
      find(at.left, above, below, found);
      if (at.from.compareTo(above) > 0) {
        return;
      } else if (isBelow(below, at.to)) {
        found.accept(at.item);
      }
    }
  }

  private static boolean isBelow(Value value, @Nullable Value end) {
    return end == null || value.compareTo(end) < 0;
  }

  private Node<T> insert(@Nullable Node<T> top, Node<T> node) {
    if (top == null) {
      return node;
    } else if (node.isBefore(top)) {
      Node<T> child = insert(top.left, node);
      return child.priority > top.priority
          ? child.with(child.left, top.with(child.right, top.right))
          : top.with(child, top.right);
    }
    Node<T> child = insert(top.right, node);
    return child.priority > top.priority
        ? child.with(top.with(top.left, child.left), child.right)
        : top.with(top.left, child);
  }

  private @Nullable Node<T> remove(Node<T> top, Node<T> node) {
    if (top.serial == node.serial) {
      return merge(top.left, top.right);
    }
    return node.isBefore(top)
        ? top.with(remove(requireNonNull(top.left), node), top.right)
        : top.with(top.left, remove(requireNonNull(top.right), node));
  }

  private @Nullable Node<T> merge(@Nullable Node<T> left, @Nullable Node<T> right) {
    if (left == null || right == null) {
      return left == null ? right : left;
    }
    return left.priority > right.priority
        ? left.with(left.left, merge(left.right, right))
        : right.with(merge(left, right.left), right.right);
  }
}
