package dev.weir.formats.internal;

import dev.weir.internal.ByteSink;

/**
 * Binary data as text, spelled as DuckDB spells a BLOB: printable ASCII stands for itself, and any
 * other byte is {@code \xNN}. Older Parquet files store their strings as binary, and stay readable.
 */
final class BinaryText {
  private static final String HEX = "0123456789ABCDEF";

  private BinaryText() {}

  static byte[] escape(byte[] data) {
    ByteSink text = new ByteSink(data.length);
    for (byte next : data) {
      if (next >= ' ' && next <= '~' && next != '\\' && next != '\'' && next != '"') {
        text.putByte(next);
      } else {
        text.putByte('\\');
        text.putByte('x');
        putHex(text, next);
      }
    }
    return text.toArray();
  }

  static void putHex(ByteSink to, byte value) {
    to.putByte(HEX.charAt(value >> 4 & 0xF));
    to.putByte(HEX.charAt(value & 0xF));
  }
}
