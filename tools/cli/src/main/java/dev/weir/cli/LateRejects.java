package dev.weir.cli;

import dev.weir.Row;
import dev.weir.formats.BadRecordHandler;
import dev.weir.formats.internal.RecordReader;
import dev.weir.join.lookup.LookupChain;
import java.io.IOException;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** A chain's sink that sets an event aside if a row that it matched holds a bad key. */
final class LateRejects implements LookupChain.Sink {
  private final JoinOutput output;
  private final RecordReader stream;
  private final BadRecordHandler bad;
  private long line;

  LateRejects(JoinOutput output, RecordReader stream, BadRecordHandler bad) {
    this.output = output;
    this.stream = stream;
    this.bad = bad;
  }

  RunningJoin start(LookupChain.Builder steps) throws IOException {
    return new RunningJoin.Chained(steps.polled(this), new UnsafeBuffer(new byte[Long.BYTES]));
  }

  @Override
  public void tag(DirectBuffer tag) {
    line = tag.getLong(0);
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
  public void rejected(Row event, IllegalArgumentException cause) throws IOException {
    bad.handle(stream.badRecord(event, line, String.valueOf(cause.getMessage())));
  }
}
