package dev.weir.formats.internal;

import java.io.IOException;
import java.io.InputStream;

/** A filter whose work is all in its block read. */
abstract class BlockStream extends InputStream {
  InputStream in;

  BlockStream(InputStream in) {
    this.in = in;
  }

  @Override
  public abstract int read(byte[] to, int offset, int length) throws IOException;

  @Override
  public final int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public final void close() throws IOException {
    in.close();
  }
}
