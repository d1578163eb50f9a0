package dev.weir.engine.internal.write;

import dev.weir.BadKeyException;
import dev.weir.KeyBuilder;
import dev.weir.KeyColumn;
import dev.weir.KeyType;
import dev.weir.Row;
import dev.weir.Schema;
import dev.weir.engine.internal.format.KeyParts;
import dev.weir.engine.internal.format.RangeLayout;
import dev.weir.internal.ByteSink;
import dev.weir.internal.Bytes;
import dev.weir.internal.KeyLayout;
import dev.weir.internal.RowLayout;
import java.util.ArrayList;
import java.util.List;
import org.agrona.DirectBuffer;

/**
 * Makes the entries of a table of ranges. Each is followed by its number in the load, which decides
 * between ranges of one width and which {@link RangeFlattener} takes off again.
 */
public final class RangeEncoder {
  private static final int IP_BITS = KeyLayout.IP_BYTES * Byte.SIZE;
  private static final int IPV4_BITS = 32;

  private final EntryEncoder encoder;
  private final List<KeyColumn> key;
  private final KeyColumn low;
  private final String highName;
  private final KeyBuilder address;
  private final ByteSink block = new ByteSink(64);
  private final ByteSink entry = new ByteSink(256);
  private long number;

  RangeEncoder(Schema schema, EntryEncoder encoder) {
    this.encoder = encoder;
    key = schema.key();
    low = key.get(key.size() - 1);
    highName = schema.rangeEnd().orElseThrow();
    address = new KeyBuilder(List.of(low));
  }

  /** The values that place a row: its key, and a range's high end. A CIDR block is text. */
  public static List<KeyColumn> bounds(Schema schema) {
    List<KeyColumn> parts = new ArrayList<>(schema.key());
    KeyColumn last = parts.get(parts.size() - 1);
    String end = schema.rangeEnd().orElse(null);
    if (last.name().equals(end)) {
      parts.set(parts.size() - 1, new KeyColumn(last.name(), KeyType.TEXT).withTrim(true));
    } else if (end != null) {
      parts.add(new KeyColumn(end, last.type()));
    }
    return parts;
  }

  /** The entry for a row with these {@link #bounds}, valid until the next call. */
  ByteSink encode(KeyBuilder bounds, Row row, int columns) {
    int lowOffset = KeyParts.length(key, key.size() - 1, bounds.buffer(), 0);
    boolean isBlock = highName.equals(low.name());
    DirectBuffer ends = isBlock ? endsOfBlock(bounds.buffer(), lowOffset) : bounds.buffer();
    int keyLength = lowOffset + KeyParts.partLength(low.type(), ends, lowOffset);
    if (!isBlock) {
      checkEnds(ends, lowOffset, keyLength, bounds.length());
    }
    ByteSink plain = encoder.encode(ends, keyLength, row, columns);
    int values = RowLayout.valuesOffset(plain.buffer(), 0);
    int highLength = KeyParts.partLength(low.type(), ends, keyLength);
    RangeLayout.begin(entry, ends, keyLength, ends, keyLength, highLength);
    entry.put(plain.array(), values, plain.length() - values);
    entry.putBigEndian(number++);
    return entry;
  }

  private void checkEnds(DirectBuffer ends, int from, int to, int end) {
    if (low.type() == KeyType.IP && KeyLayout.isIpv4(ends, from) != KeyLayout.isIpv4(ends, to)) {
      throw new BadKeyException(
          "of " + low.name() + " and " + highName + ", one is IPv4 and the other IPv6");
    } else if (Bytes.compare(ends, from, to - from, ends, to, end - to) > 0) {
      throw new BadKeyException(
          "the range ends before it begins: " + highName + " is below " + low.name());
    }
  }

  /** The same bounds, with the block's first and last address in place of its text. */
  private DirectBuffer endsOfBlock(DirectBuffer bounds, int offset) {
    String text = bounds.getStringWithoutLengthUtf8(offset, KeyLayout.textLength(bounds, offset));
    int slash = text.indexOf('/');
    int hostBits = slash < 0 ? 0 : hostBits(text, slash);
    if (address.reset().add(slash < 0 ? text : text.substring(0, slash)).isNull()) {
      throw notABlock();
    }
    block.clear();
    block.put(bounds, 0, offset);
    int first = block.claim(2 * KeyLayout.IP_BYTES);
    for (int i = KeyLayout.IP_BYTES - 1; i >= 0; i--, hostBits -= Byte.SIZE) {
      int host = (1 << Math.max(0, Math.min(Byte.SIZE, hostBits))) - 1;
      block.array()[first + i] = (byte) (address.buffer().getByte(i) & ~host);
      block.array()[first + KeyLayout.IP_BYTES + i] = (byte) (address.buffer().getByte(i) | host);
    }
    if (offset + KeyLayout.IP_BYTES > KeyBuilder.MAX_BYTES) {
      throw new BadKeyException("the key is longer than " + KeyBuilder.MAX_BYTES + " bytes");
    }
    return block.buffer();
  }

  private int hostBits(String text, int slash) {
    int bits = text.indexOf(':') < 0 ? IPV4_BITS : IP_BITS;
    String digits = text.substring(slash + 1);
    if (digits.isEmpty()
        || digits.length() > 3
        || !digits.chars().allMatch(c -> c >= '0' && c <= '9')
        || Integer.parseInt(digits) > bits) {
      throw notABlock();
    }
    return bits - Integer.parseInt(digits);
  }

  private BadKeyException notABlock() {
    return new BadKeyException(
        "the value in column "
            + low.name()
            + " is not a CIDR block (such as 10.0.0.0/8 or 2001:db8::/32)");
  }
}
