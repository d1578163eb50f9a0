package dev.weir.flink;

import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.streaming.util.OneInputStreamOperatorTestHarness;

/** Operators in Flink's harness. */
final class Tasks {
  private Tasks() {}

  /** Starts one from {@code state}, which may be null, and closes it if that fails. */
  static <E, R> OneInputStreamOperatorTestHarness<E, R> start(
      OneInputStreamOperatorTestHarness<E, R> task,
      TypeSerializer<E> events,
      TypeSerializer<R> results,
      OperatorSubtaskState state)
      throws Exception {
    task.getStreamConfig().setupNetworkInputs(events);
    task.getStreamConfig().serializeAllConfigs();
    try {
      task.setup(results);
      task.initializeState(state);
      task.open();
    } catch (Exception e) {
      task.getOperator().close();
      throw e;
    }
    return task;
  }
}
