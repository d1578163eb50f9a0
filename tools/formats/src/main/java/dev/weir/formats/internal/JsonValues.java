package dev.weir.formats.internal;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.weir.RowBuilder;
import dev.weir.ValueKind;
import dev.weir.internal.ByteSink;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetEncoder;
import java.nio.charset.StandardCharsets;

/** Turns JSON values into a row's values. Numbers keep their spelling. For one thread. */
final class JsonValues {
  private static final int MAX_NAME_BYTES = 4096;
  private static final int MAX_BYTES_PER_CHAR = 3;
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          // Python writes NaN and Infinity unless it is told not to.
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(Limits.JSON_DEPTH)
                  .maxNumberLength(Limits.RECORD_BYTES)
                  .maxNameLength(MAX_NAME_BYTES)
                  .build())
          .build();

  private final NullMarkers nulls;
  private final ByteSink value = new ByteSink(256);
  private final CharsetEncoder encoder = StandardCharsets.UTF_8.newEncoder();
  private byte[] source = new byte[0];
  private int sourceOffset;

  JsonValues(NullMarkers nulls) {
    this.nulls = nulls;
  }

  /** Starts on some JSON, whose values {@link #add} then takes. */
  JsonParser parse(byte[] json, int offset, int length) throws IOException {
    source = json;
    sourceOffset = offset;
    return FACTORY.createParser(json, offset, length);
  }

  /** Adds a whole document as one value; what is not JSON after all is added as text. */
  void addDocument(byte[] json, RowBuilder to) {
    ValueKind kind;
    try (JsonParser parser = parse(json, 0, json.length)) {
      kind = parser.nextToken() == null ? ValueKind.ABSENT : take(parser);
      kind = parser.nextToken() == null ? kind : ValueKind.ABSENT;
    } catch (IOException notJson) {
      kind = ValueKind.ABSENT;
    }
    if (kind == ValueKind.ABSENT) {
      value.clear();
      value.put(json, 0, json.length);
      kind = ValueKind.TEXT;
    }
    to.add(kind, value.buffer(), 0, value.length());
  }

  /** Adds the value at which the parser stands, and leaves the parser at its last token. */
  void add(JsonParser parser, RowBuilder to) throws IOException {
    to.add(take(parser), value.buffer(), 0, value.length());
  }

  private ValueKind take(JsonParser parser) throws IOException {
    value.clear();
    JsonToken token = parser.currentToken();
    if (token == JsonToken.VALUE_NULL) {
      return ValueKind.NULL;
    } else if (token.isStructStart()) {
      int start = (int) parser.currentTokenLocation().getByteOffset();
      int end = (int) parser.skipChildren().currentLocation().getByteOffset();
      putCompact(sourceOffset + start, sourceOffset + end);
      return ValueKind.JSON;
    }
    putChars(parser);
    if (token != JsonToken.VALUE_STRING) {
      return ValueKind.JSON;
    }
    return nulls.match(value.array(), 0, value.length()) ? ValueKind.NULL : ValueKind.TEXT;
  }

  private void putChars(JsonParser parser) throws IOException {
    char[] chars = parser.getTextCharacters();
    int offset = parser.getTextOffset();
    int length = parser.getTextLength();
    value.claim(length);
    byte[] bytes = value.array();
    int seen = 0;
    for (int i = 0; i < length; i++) {
      seen |= chars[offset + i];
      bytes[i] = (byte) chars[offset + i];
    }
    if (seen >= 0x80) {
      value.claim((MAX_BYTES_PER_CHAR - 1) * length);
      ByteBuffer utf8 = ByteBuffer.wrap(value.array());
      if (encoder.reset().encode(CharBuffer.wrap(chars, offset, length), utf8, true).isError()) {
        throw new JsonParseException(parser, "a string holds half of a surrogate pair");
      }
      value.truncate(utf8.position());
    }
  }

  /** Leaves out the white space between tokens, so that the value fits on one line. */
  private void putCompact(int from, int to) {
    boolean inString = false;
    for (int i = from; i < to; i++) {
      byte next = source[i];
      if (next == '\\') {
        value.putByte(next);
        value.putByte(source[++i]);
      } else if (inString || next > ' ') {
        value.putByte(next);
        inString ^= next == '"';
      }
    }
  }
}
