package dev.weir.formats.internal;

/** Checks UTF-8 as it streams by, after table 3-7 of the Unicode standard. */
final class Utf8 {
  private int missing;
  private int low = 0x80;
  private int high = 0xBF;

  static boolean isValid(byte[] bytes, int from, int to) {
    Utf8 check = new Utf8();
    return check.accept(bytes, from, to) && check.atBoundary();
  }

  /** The offset of the first byte that is not ASCII, or {@code to}. */
  static int skipAscii(byte[] bytes, int from, int to) {
    int at = from;
    for (; at <= to - 2 * Long.BYTES; at += 2 * Long.BYTES) {
      if (((Swar.get(bytes, at) | Swar.get(bytes, at + Long.BYTES)) & Swar.HIGH_BITS) != 0) {
        break;
      }
    }
    while (at < to && bytes[at] >= 0) {
      at++;
    }
    return at;
  }

  boolean atBoundary() {
    return missing == 0;
  }

  /** Whether these bytes may follow the earlier ones. After false, the check is spent. */
  boolean accept(byte[] bytes, int from, int to) {
    int at = from;
    while (at < to) {
      if (missing == 0 && bytes[at] >= 0) {
        at = skipAscii(bytes, at, to);
      } else if (!accept(bytes[at++] & 0xFF)) {
        return false;
      }
    }
    return true;
  }

  private boolean accept(int next) {
    if (missing > 0) {
      boolean fits = next >= low && next <= high;
      missing--;
      low = 0x80;
      high = 0xBF;
      return fits;
    }
    missing = next < 0xE0 ? 1 : next < 0xF0 ? 2 : 3;
    low = next == 0xE0 ? 0xA0 : next == 0xF0 ? 0x90 : 0x80;
    high = next == 0xED ? 0x9F : next == 0xF4 ? 0x8F : 0xBF;
    return next >= 0xC2 && next <= 0xF4;
  }
}
