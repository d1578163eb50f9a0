package dev.weir.formats.internal;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipException;

/** Gzip and zstd: known by their first bytes when read, and by the file's name when written. */
final class Compression {
  private static final int BUFFER_BYTES = 64 << 10;

  private Compression() {}

  static String withoutExtension(String fileName) {
    boolean compressed = endsWith(fileName, ".gz") || endsWith(fileName, ".zst");
    return compressed ? fileName.substring(0, fileName.lastIndexOf('.')) : fileName;
  }

  /** Makes the input yield plain bytes, and returns whether it was compressed. */
  static boolean undo(Input input) throws IOException {
    if (input.startsWith(0x1F, 0x8B)) {
      try {
        input.replace(new Gunzip(new NeverDry(input.rest())));
      } catch (EOFException | ZipException e) {
        throw input.failure(e);
      }
      return true;
    }
    // The second is a skippable frame, with which pzstd begins.
    if (input.startsWith(0x28, 0xB5, 0x2F, 0xFD) || input.startsWith(0x50, 0x2A, 0x4D, 0x18)) {
      input.replace(Zstd.reader(input.rest()));
      return true;
    }
    return false;
  }

  static OutputStream apply(String fileName, OutputStream out) throws IOException {
    if (endsWith(fileName, ".gz")) {
      return new GZIPOutputStream(out, BUFFER_BYTES, true);
    }
    return endsWith(fileName, ".zst") ? Zstd.writer(out) : out;
  }

  private static boolean endsWith(String fileName, String extension) {
    return fileName.toLowerCase(Locale.ROOT).endsWith(extension);
  }

  /** Apart, so that the library is loaded only when it is needed. */
  private static final class Zstd {
    static InputStream reader(InputStream in) throws IOException {
      return new ZstdInputStreamNoFinalizer(in);
    }

    static OutputStream writer(OutputStream out) throws IOException {
      return new ZstdOutputStreamNoFinalizer(out).setChecksum(true);
    }
  }

  /** GZIPInputStream takes a pipe that is empty between two members for the end of the data. */
  private static final class NeverDry extends Meter {
    NeverDry(InputStream in) {
      super(in, -1);
    }

    @Override
    public int available() {
      return 1;
    }
  }

  /** GZIPInputStream also ignores whatever follows a member and is no whole header. */
  private static final class Gunzip extends GZIPInputStream {
    private static final int TRAILER_BYTES = 8;

    private final Meter source;
    private long bytesAtLastFill;

    Gunzip(Meter source) throws IOException {
      super(source, BUFFER_BYTES);
      this.source = source;
    }

    @Override
    protected void fill() throws IOException {
      super.fill();
      bytesAtLastFill = source.bytesRead();
    }

    @Override
    public int read(byte[] to, int offset, int length) throws IOException {
      int count = super.read(to, offset, length);
      if (count < 0 && inf.getRemaining() + source.bytesRead() - bytesAtLastFill > TRAILER_BYTES) {
        throw new ZipException("other bytes follow its end");
      }
      return count;
    }
  }
}
