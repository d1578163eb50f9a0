package dev.weir.formats.internal;

import static dev.weir.formats.internal.Records.DEFAULTS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.formats.BadRecord;
import dev.weir.formats.Format;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class JsonTest {
  private final List<BadRecord> rejects = new ArrayList<>();

  private static String json(String singleQuoted) {
    return singleQuoted.replace('\'', '"');
  }

  @Test
  void valuesAndMissingFieldsPassThrough() throws IOException {
    String text = json("{'a':1.10,'b':'42'}\n{'b':null,'c':{'x':[1e5,'p q']}}\n{}\n");
    assertThat(Records.of(text).as(Format.JSONL)).isEqualTo(text);
  }

  @Test
  void arraysAndIndentedObjectsAreTheSameRecords() throws IOException {
    String expected = json("{'a':[1,{'b':' ]'}]}\n{'a':2}\n");
    Records array = Records.of(json("[\n {\n 'a': [1,\n{'b': ' ]'}]\n },\n {'a': 2}\n]"));
    assertThat(array.as(Format.JSONL)).isEqualTo(expected);
    assertThat(array.lines()).containsExactly(2L, 6L);
    assertThat(Records.of(json("// note\n{\n'a': [1,\n{'b': ' ]'}]\n}{'a':2}")).as(Format.JSONL))
        .isEqualTo(expected);
  }

  @Test
  void brokenLinesCostNoOtherAndAddNoColumn() throws IOException {
    List<String> bad =
        List.of(
            "{'x':1,",
            "{'y':'cut",
            "[INFO] up",
            "{'z':oops}",
            "{'a':1,'a':2}",
            "{'a':'\\ud83d'}",
            "{'a':[");
    StringBuilder text = new StringBuilder();
    bad.forEach(line -> text.append("{'a':0}\n").append(line).append('\n'));
    Records read = Records.of(json(text.toString()), DEFAULTS.withBadRecords(rejects::add));
    assertThat(read.as(Format.CSV)).isEqualTo("a\n" + "0\n".repeat(bad.size()));
    assertThat(rejects).map(BadRecord::text).isEqualTo(bad.stream().map(JsonTest::json).toList());
    assertThat(rejects).map(BadRecord::line).containsExactly(2L, 4L, 6L, 8L, 10L, 12L, 14L);
    assertThat(rejects).map(BadRecord::reason).noneMatch(reason -> reason.contains("`"));
  }

  @Test
  void arrayThatIsCutShortOrHoldsNoObjectsIsAnError() {
    assertThatThrownBy(() -> Records.of(json("[{'a':1},\n"))).hasMessageContaining("cut short");
    assertThatThrownBy(() -> Records.of(json("[{'a':1},'x,y']")))
        .hasMessage("in, line 1: a record must be a JSON object, not '\"x,y\"'");
  }
}
