package dev.weir.formats.internal;

import dev.weir.internal.ByteSink;
import java.io.IOException;
import java.io.OutputStream;

/** A writer that gathers whole records in a buffer, and passes them on in large writes. */
abstract class TextWriter extends AbstractWriter {
  private static final int DRAIN_BYTES = 128 << 10;

  final ByteSink text = new ByteSink(1024);

  private final OutputStream out;

  TextWriter(OutputStream out) {
    this.out = out;
  }

  final void drainIfFull() throws IOException {
    if (text.length() >= DRAIN_BYTES) {
      drain();
    }
  }

  @Override
  public final void flush() throws IOException {
    drain();
    out.flush();
  }

  private void drain() throws IOException {
    int length = text.length();
    text.clear();
    out.write(text.array(), 0, length);
  }
}
