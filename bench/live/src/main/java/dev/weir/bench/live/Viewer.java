package dev.weir.bench.live;

import dev.weir.live.LiveClient;
import dev.weir.live.LiveEvent;
import dev.weir.live.LiveServer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A client over WebSocket, which counts what it is sent and checks that against the plan. */
final class Viewer implements AutoCloseable {
  private final Plan plan;
  private final LiveClient client;
  private final List<LiveClient.Subscription> subscriptions = new ArrayList<>();
  private final AtomicInteger rows = new AtomicInteger();
  private final Semaphore ready = new Semaphore(0);
  private final Semaphore changes = new Semaphore(0);
  private volatile @Nullable LiveEvent unexpected;

  Viewer(Plan plan, LiveServer server) throws IOException {
    this.plan = plan;
    client = LiveClient.connect(server.uri(), null);
  }

  /** Subscribes to all at once, and returns the seconds until the last is ready. */
  double subscribe(List<Plan.Window> windows) throws InterruptedException {
    long began = System.nanoTime();
    for (Plan.Window window : windows) {
      subscriptions.add(client.subscribe("vpInterval", window.params(), this::count));
    }
    await(ready, windows.size());
    double seconds = (System.nanoTime() - began) / 1e9;
    if (rows.getAndSet(0) != windows.stream().mapToInt(each -> plan.result(each).size()).sum()) {
      throw new IllegalStateException("wrong rows for " + windows);
    }
    return seconds;
  }

  void unsubscribe() {
    subscriptions.forEach(LiveClient.Subscription::close);
    subscriptions.clear();
  }

  private void count(LiveEvent event) {
    switch (event.type()) {
      case ADD -> rows.incrementAndGet();
      case READY -> ready.release();
      case CHANGE -> changes.release();
      default -> {
        if (event.type() != LiveEvent.Type.RESET || !event.text().equals("new")) {
          unexpected = event;
        }
      }
    }
  }

  void awaitChanges(int count) throws InterruptedException {
    await(changes, count);
  }

  private void await(Semaphore events, int count) throws InterruptedException {
    if (!events.tryAcquire(count, 2, TimeUnit.MINUTES)) {
      throw new IllegalStateException("events are missing; the last unexpected was " + unexpected);
    }
  }

  @Override
  public void close() {
    client.close();
    if (unexpected != null || changes.availablePermits() > 0) {
      throw new IllegalStateException("too many changes, or " + unexpected);
    }
  }
}
