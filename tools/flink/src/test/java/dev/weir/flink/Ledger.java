package dev.weir.flink;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** An exactly-once sink: its lines are state until the input ends. It refuses a late one. */
final class Ledger extends AbstractStreamOperator<Void>
    implements OneInputStreamOperator<String, Void> {
  private static final long serialVersionUID = 1;

  private final String directory;
  private final List<String> lines = new ArrayList<>();
  private transient ListState<String> state;
  private long watermark = Long.MIN_VALUE;

  private Ledger(Path directory) {
    this.directory = directory.toString();
  }

  static void write(DataStream<String> lines, Path directory) throws IOException {
    lines.transform("ledger", Types.VOID, new Ledger(Files.createDirectories(directory)));
  }

  /** Sorted. */
  static List<String> read(Path directory) throws IOException {
    List<String> all = new ArrayList<>();
    try (Stream<Path> parts = Files.list(directory)) {
      for (Path part : parts.toList()) {
        all.addAll(Files.readAllLines(part));
      }
    }
    return all.stream().sorted().toList();
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    state =
        context.getOperatorStateStore().getListState(new ListStateDescriptor<>("l", Types.STRING));
    state.get().forEach(block -> lines.addAll(block.lines().toList()));
  }

  @Override
  public void processElement(StreamRecord<String> line) {
    if (line.getTimestamp() != Long.MIN_VALUE && line.getTimestamp() <= watermark) {
      throw new AssertionError("watermark " + watermark + " has overtaken " + line);
    }
    lines.add(line.getValue());
  }

  @Override
  public void processWatermark(Watermark mark) {
    watermark = mark.getTimestamp();
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    state.update(List.of(String.join("\n", lines)));
    long orders = lines.stream().map(line -> line.split(",", 2)[0]).distinct().count();
    Orders.IN_THE_JOIN.merge(context.getCheckpointId(), -orders, Long::sum);
  }

  @Override
  public void finish() throws IOException {
    int task = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
    Files.write(Path.of(directory, "part-" + task), lines);
  }
}
