package dev.weir.live;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import dev.weir.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A message from the server. Objects and arrays stay the JSON that they came as. */
record Incoming(Map<String, String> fields, List<Incoming> rows) {
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder().maxNumberLength(Row.MAX_BYTES).build())
          .build();

  static Incoming parse(String message) throws IOException {
    try (JsonParser parser = FACTORY.createParser(message.toCharArray())) {
      parser.nextToken();
      return read(parser, message);
    }
  }

  private static Incoming read(JsonParser parser, String message) throws IOException {
    Incoming object = new Incoming(new HashMap<>(), new ArrayList<>());
    for (String name; (name = parser.nextFieldName()) != null; ) {
      if (!parser.nextToken().isStructStart()) {
        object.fields.put(name, parser.getText());
      } else if (name.equals("rows")) {
        while (parser.nextToken() == JsonToken.START_OBJECT) {
          object.rows.add(read(parser, message));
        }
      } else {
        int start = (int) parser.currentTokenLocation().getCharOffset();
        int end = (int) parser.skipChildren().currentLocation().getCharOffset();
        object.fields.put(name, message.substring(start, end));
      }
    }
    return object;
  }

  /** Empty if there is no such field. */
  String get(String field) {
    return fields.getOrDefault(field, "");
  }
}
