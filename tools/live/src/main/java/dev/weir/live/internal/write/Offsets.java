package dev.weir.live.internal.write;

import dev.weir.live.internal.query.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;

/**
 * A table's place in a topic, as its position: the topic, and the next offset of each partition.
 */
final class Offsets {
  private Offsets() {}

  static String format(String topic, Map<Integer, Long> next) {
    StringJoiner offsets = new StringJoiner(",");
    new TreeMap<>(next)
        .forEach((partition, offset) -> offsets.add("\"" + partition + "\":" + offset));
    return "{\"log\":" + Json.quote(topic) + ",\"offsets\":{" + offsets + "}}";
  }

  static Map<Integer, Long> parse(String position, String topic, Path table) throws IOException {
    try {
      Json json = Json.parse(position);
      if (!json.get("log").text().equals(topic)) {
        throw json.error("another topic");
      }
      Map<Integer, Long> next = new HashMap<>();
      json.fieldsOf("offsets")
          .forEach((number, at) -> next.put(Integer.valueOf(number), at.whole()));
      return next;
    } catch (IllegalArgumentException e) {
      throw new IOException(
          table + " has been fed from elsewhere than the topic " + topic + ": " + position, e);
    }
  }
}
