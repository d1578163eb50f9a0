package dev.weir.kafka.internal.changes;

import dev.weir.engine.TableWriter;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Where a table stands in its change topic, as the {@linkplain TableWriter#position position} of
 * its commits: {@code kafka TOPIC TOPIC_ID PARTITION=OFFSET...}, each offset the next to read.
 */
record StoredOffsets(String topic, String topicId, Map<TopicPartition, Long> offsets) {
  private static final Pattern FORM =
      Pattern.compile("kafka (\\S+) (\\S+)((?: [0-9]{1,9}=[0-9]{1,18})*+)");
  private static final Pattern OFFSET = Pattern.compile("([0-9]+)=([0-9]+)");

  /** Null for the position of another kind of source. */
  static @Nullable StoredOffsets parse(String position) {
    Matcher parts = FORM.matcher(position);
    if (!parts.matches()) {
      return null;
    }
    Map<TopicPartition, Long> offsets = new HashMap<>();
    for (Matcher each = OFFSET.matcher(parts.group(3)); each.find(); ) {
      offsets.put(
          new TopicPartition(parts.group(1), Integer.parseInt(each.group(1))),
          Long.parseLong(each.group(2)));
    }
    return new StoredOffsets(parts.group(1), parts.group(2), offsets);
  }

  String position() {
    StringBuilder text = new StringBuilder("kafka " + topic + " " + topicId);
    offsets.entrySet().stream()
        .sorted(Comparator.comparingInt(entry -> entry.getKey().partition()))
        .forEach(entry -> text.append(" " + entry.getKey().partition() + "=" + entry.getValue()));
    return text.toString();
  }
}
