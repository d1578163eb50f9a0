package dev.weir.bench.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.bench.headline.Fork;
import dev.weir.engine.TableWriter;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Writer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** The table's writer, in a JVM of its own that answers each line of its input with one line. */
final class WriterProcess implements Closeable {
  private static final String SAMPLE = "sample";

  /** Other merges are the writer's own, in the background. */
  private static final int STEPS_PER_COMPACTION = 1000;

  private final Process process;
  private final Writer requests;
  private final BufferedReader answers;

  WriterProcess(Path table, History history) throws IOException {
    List<String> args = List.of(table.toString(), "" + history.rows(), "" + history.period());
    process =
        new ProcessBuilder(Fork.java(SoakCommand.FIXED_HEAP, WriterProcess.class, args))
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    requests = process.outputWriter(UTF_8);
    answers = process.inputReader(UTF_8);
  }

  public static void main(String[] args) throws IOException {
    Path table = Path.of(args[0]);
    History history = new History(Integer.parseInt(args[1]), Integer.parseInt(args[2]));
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    try (TableWriter writer = TableWriter.open(table)) {
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        if (line.equals(SAMPLE)) {
          System.out.println(
              Arrays.stream(Gauge.sample(table))
                  .mapToObj(Long::toString)
                  .collect(Collectors.joining(" ")));
        } else {
          long step = Long.parseLong(line);
          history.commit(step, writer);
          if (step % STEPS_PER_COMPACTION == 0) {
            writer.compact();
          }
          System.out.println();
        }
      }
    }
  }

  /** Returns once the step is durable. */
  void commit(long step) throws IOException {
    ask(Long.toString(step));
  }

  long[] sample() throws IOException {
    return Arrays.stream(ask(SAMPLE).split(" ", -1)).mapToLong(Long::parseLong).toArray();
  }

  private synchronized String ask(String request) throws IOException {
    requests.write(request + "\n");
    requests.flush();
    String answer = answers.readLine();
    if (answer == null) {
      throw new IOException("the writer has ended");
    }
    return answer;
  }

  @Override
  public void close() throws IOException {
    try (answers) {
      requests.close();
      if (process.onExit().join().exitValue() != 0) {
        throw new IOException("the writer ended with status " + process.exitValue());
      }
    }
  }
}
