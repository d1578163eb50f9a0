package dev.weir.cli;

import dev.weir.Row;
import dev.weir.formats.internal.RecordReader;
import dev.weir.kafka.internal.join.TopicJoin;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Gives the output of a join that reads a topic to the command's writers. */
record TopicSink(JoinOutput output, TopicKeys keys, Outputs outputs) implements TopicJoin.Sink {
  @Override
  public void columns(RecordReader header) throws IOException {
    keys.expect(header);
    output.widen(header.columns());
  }

  @Override
  public void result(@Nullable Row[] rows) throws IOException {
    output.result(rows);
  }

  @Override
  public void done(Row event, int unmatchedSteps) throws IOException {
    output.done(event, unmatchedSteps);
  }

  @Override
  public void flush() throws IOException {
    outputs.flush();
  }

  @Override
  public void sync() throws IOException {
    outputs.sync();
  }
}
