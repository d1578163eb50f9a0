package dev.weir.bench.live;

import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Tasks in the shape that the thesis describes: 55% belong to a project, most projects are small,
 * and a larger plan has more of them. It is also the oracle of every answer.
 */
final class Plan {
  private static final LocalDate FIRST_DAY = LocalDate.of(2016, 1, 1);
  private static final int NO_PROJECT = -1;

  // Log-normal sizes with the thesis's mean of 127 tasks, of which a fifth of the projects has 80%.
  private static final double MEDIAN_TASKS = 31;
  private static final double SIGMA = 1.68;
  private static final int MAX_TASKS = 4000;

  record Task(int id, int project, int startDay, int endDay) {
    /** A revision moves the end within its day: the index changes, and no window's result does. */
    String put(int revision) {
      String time =
          DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.ofSecondOfDay(revision % 86_400));
      return """
          {"put":{"id":%d,"project":%s,"person":"person-%d","start":"%sT00:00:00Z","end":"%sT%sZ",\
          "title":"Task %1$d, revision %d"}}"""
          .formatted(
              id,
              project == NO_PROJECT ? "null" : "\"project-" + project + "\"",
              id % 500,
              FIRST_DAY.plusDays(startDay),
              FIRST_DAY.plusDays(endDay),
              time,
              revision);
    }
  }

  /** The parameters of the thesis's query {@code vpInterval}. */
  record Window(int project, int fromDay, int toDay) {
    boolean shows(Task task) {
      return task.project == project && task.endDay >= fromDay && task.startDay <= toDay;
    }

    Map<String, String> params() {
      return Map.of(
          "project", "project-" + project,
          "start", FIRST_DAY.plusDays(fromDay) + "T00:00:00Z",
          "end", FIRST_DAY.plusDays(toDay) + "T23:59:59Z");
    }
  }

  final List<Task> tasks = new ArrayList<>();
  private final Map<Integer, List<Task>> byProject;
  private final Random random = new Random(2016);
  private int revisions;

  Plan(int records) {
    List<Integer> projects = new ArrayList<>();
    for (int project = 0; projects.size() < records * 0.55; project++) {
      double size = Math.min(MAX_TASKS, MEDIAN_TASKS * Math.exp(SIGMA * random.nextGaussian()));
      projects.addAll(Collections.nCopies((int) size, project));
    }
    projects.addAll(Collections.nCopies(Math.max(0, records - projects.size()), NO_PROJECT));
    Collections.shuffle(projects, random);
    for (int id = 0; id < records; id++) {
      int start = random.nextInt(365);
      tasks.add(new Task(id, projects.get(id), start, start + random.nextInt(14)));
    }
    byProject = tasks.stream().collect(Collectors.groupingBy(Task::project));
  }

  /** Three to five weeks around a random task, so large projects are asked for more. */
  Window window() {
    Task task;
    do {
      task = tasks.get(random.nextInt(tasks.size()));
    } while (task.project == NO_PROJECT);
    int days = 21 + random.nextInt(15);
    int from = task.startDay - random.nextInt(days);
    return new Window(task.project, from, from + days - 1);
  }

  List<Window> windows(int count) {
    return IntStream.range(0, count).mapToObj(i -> window()).toList();
  }

  List<Task> result(Window window) {
    return byProject.getOrDefault(window.project, List.of()).stream()
        .filter(window::shows)
        .toList();
  }

  /** A write that changes the task. */
  String update(Task task) {
    return task.put(++revisions);
  }
}
