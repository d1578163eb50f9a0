package dev.weir.bench.live;

import dev.weir.live.LiveServer;
import dev.weir.live.WriteResult;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Changes the tasks that some subscriptions show, and waits until they have all been told. */
final class Updates implements AutoCloseable {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final Plan plan;
  private final LiveServer server;
  private final Viewer viewer;

  /** How many subscriptions show each task. */
  private final Map<Plan.Task, Integer> shown;

  private final List<Plan.Task> tasks;
  private int next;

  Updates(Plan plan, LiveServer server, List<Plan.Window> windows)
      throws IOException, InterruptedException {
    this.plan = plan;
    this.server = server;
    shown =
        windows.stream()
            .flatMap(window -> plan.result(window).stream())
            .collect(Collectors.toMap(task -> task, task -> 1, Integer::sum));
    tasks = List.copyOf(shown.keySet());
    viewer = new Viewer(plan, server);
    viewer.subscribe(windows);
  }

  boolean affects(Plan.Window window) {
    return plan.result(window).stream().anyMatch(shown::containsKey);
  }

  /** Of one update over HTTP, until it is acknowledged and its last subscriber has it. */
  double delaySeconds() throws IOException, InterruptedException {
    Plan.Task task = tasks.get(next++ % tasks.size());
    HttpRequest request =
        HttpRequest.newBuilder(server.uri().resolve("/tables/tasks"))
            .POST(HttpRequest.BodyPublishers.ofString(plan.update(task)))
            .build();
    long began = System.nanoTime();
    HttpResponse<String> response = HTTP.send(request, HttpResponse.BodyHandlers.ofString());
    if (response.statusCode() != 200) {
      throw new IOException(response.body());
    }
    viewer.awaitChanges(shown.getOrDefault(task, 0));
    return (System.nanoTime() - began) / 1e9;
  }

  /** Updates a second in a burst. No task is in it twice, as a commit would merge the two. */
  double rate() throws InterruptedException {
    List<String> writes = tasks.stream().map(plan::update).toList();
    int events = shown.values().stream().mapToInt(count -> count).sum();
    List<CompletableFuture<WriteResult>> results = new ArrayList<>();
    long began = System.nanoTime();
    writes.forEach(write -> results.add(server.write("tasks", write)));
    results.forEach(CompletableFuture::join);
    viewer.awaitChanges(events);
    return writes.size() * 1e9 / (System.nanoTime() - began);
  }

  @Override
  public void close() {
    viewer.close();
  }
}
