package dev.weir.formats.internal;

import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.atomic.AtomicLong;

/** Counts the bytes that come from a source. */
class Meter extends BlockStream {
  /** The size of a regular file, or -1. */
  final long totalBytes;

  private final AtomicLong bytesRead = new AtomicLong();

  Meter(InputStream in, long totalBytes) {
    super(in);
    this.totalBytes = totalBytes;
  }

  long bytesRead() {
    return bytesRead.get();
  }

  @Override
  public int read(byte[] to, int offset, int length) throws IOException {
    int count = in.read(to, offset, length);
    bytesRead.addAndGet(Math.max(count, 0));
    return count;
  }
}
