package dev.weir.flink;

import dev.weir.flink.internal.table.Windows;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;

/** Holds watermarks, and the news that a stream is idle, until the events before them have left. */
final class HeldWatermarks {
  /** Beyond this the newest replaces the one before it, which it implies. */
  private static final int MAX_HELD = 1024;

  @SuppressWarnings("ArrayRecordComponent") // Never compared or shared.
  private record Held(Watermark watermark, long[] barrier) {}

  private final Windows windows;
  private final Output<?> output;
  private final Deque<Held> held = new ArrayDeque<>();
  private boolean holdsIdle;

  HeldWatermarks(Windows windows, Output<?> output) {
    this.windows = windows;
    this.output = output;
  }

  void add(Watermark watermark) {
    if (held.size() == MAX_HELD) {
      held.removeLast();
    }
    held.add(new Held(watermark, windows.barrier()));
    release();
  }

  /** Later operators ignore an idle input's watermark, so idleness must not overtake either. */
  void add(WatermarkStatus status) {
    if (status.isActive() && !holdsIdle) {
      output.emitWatermarkStatus(status);
    }
    holdsIdle = status.isIdle();
    release();
  }

  void release() {
    while (!held.isEmpty() && windows.hasPassed(held.getFirst().barrier)) {
      output.emitWatermark(held.removeFirst().watermark);
    }
    if (holdsIdle && windows.isIdle()) {
      holdsIdle = false;
      output.emitWatermarkStatus(WatermarkStatus.IDLE);
    }
  }
}
