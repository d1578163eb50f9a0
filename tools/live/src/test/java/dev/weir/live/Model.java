package dev.weir.live;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** The oracle: the board's rows in plain maps, and its queries as plain Java. */
final class Model {
  static final List<String> QUERIES = List.of("all", "interval", "either", "inner", "left");

  private static final List<String> PROJECTS = List.of("a", "b", "c", "d");

  private record Task(int id, String project, Integer start, Integer end, long version) {
    String fields() {
      return Board.json(
          "'id':%d,'project':%s,'start':%s,'end':%s",
          id, project == null ? null : '"' + project + '"', start, end);
    }
  }

  private final Map<Integer, Task> tasks = new ConcurrentHashMap<>();
  private final Map<String, String> projects = new ConcurrentHashMap<>();

  /** Changes one of the rows that belong to this writer of several. */
  void write(Board board, Random random, int writer, int writers) {
    int id = random.nextInt(24 / writers) * writers + writer;
    String project = PROJECTS.get(random.nextInt(PROJECTS.size() / writers) * writers + writer);
    switch (random.nextInt(10)) {
      case 0 -> {
        board.write("projects", "{'delete':{'name':'%s'}}", project);
        projects.remove(project);
      }
      case 1, 2 -> {
        String fields = Board.json("'name':'%s','lead':'%d'", project, random.nextInt(100));
        long version = board.write("projects", "{'put':{%s}}", fields).version().orElseThrow();
        projects.put(project, Board.json("{%s,'_version':%d}", fields, version));
      }
      case 3 -> {
        board.write("tasks", "{'delete':{'id':%d}}", id);
        tasks.remove(id);
      }
      default -> {
        String of = random.nextInt(8) == 0 ? null : project(random);
        Task task = new Task(id, of, dayOrNull(random), dayOrNull(random), 0);
        long version = board.write("tasks", "{'put':{%s}}", task.fields()).version().orElseThrow();
        tasks.put(id, new Task(id, of, task.start, task.end, version));
      }
    }
  }

  private static Integer dayOrNull(Random random) {
    return random.nextInt(10) == 0 ? null : day(random);
  }

  private static int day(Random random) {
    return random.nextInt(12) - 4;
  }

  private static String project(Random random) {
    return PROJECTS.get(random.nextInt(PROJECTS.size()));
  }

  static Map<String, Object> params(String query, Random random) {
    List<String> two = List.of(project(random), project(random));
    return new TreeMap<>(
        switch (query) {
          case "interval" -> Map.of("project", two.get(0), "from", day(random), "to", day(random));
          case "either" -> Map.of("projects", two, "from", day(random), "to", day(random));
          case "inner" -> Map.of("from", day(random));
          case "left" -> Map.of("to", day(random));
          default -> Map.of();
        });
  }

  Map<String, String> result(String query, Map<String, Object> params) {
    int from = (Integer) params.getOrDefault("from", 0);
    int to = (Integer) params.getOrDefault("to", 0);
    Map<String, String> rows = new TreeMap<>();
    for (Task task : tasks.values()) {
      String joined = task.project == null ? null : projects.get(task.project);
      boolean starts = task.start != null;
      boolean ends = task.end != null;
      boolean matches =
          switch (query) {
            case "interval" ->
                params.get("project").equals(task.project)
                    && starts
                    && ends
                    && task.start <= to
                    && task.end >= from;
            case "either" ->
                (task.project != null && ((List<?>) params.get("projects")).contains(task.project))
                    || (starts && task.start > from && task.start < to);
            case "inner" -> starts && task.start >= from && joined != null;
            case "left" -> ends && task.end <= to;
            default -> true;
          };
      String join = query.equals("inner") || query.equals("left") ? ",\"of\":" + joined : "";
      if (matches) {
        rows.put(
            "[\"" + task.id + "\"]",
            Board.json("{%s,'_version':%d%s}", task.fields(), task.version, join));
      }
    }
    return rows;
  }
}
