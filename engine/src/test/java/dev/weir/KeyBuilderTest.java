package dev.weir;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.weir.engine.internal.format.KeyParts;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class KeyBuilderTest {
  private static final int[] CODE_POINTS = {0, 1, 2, 'a', 'b', 0x7F, 0xE9, 0xFFFD, 0x1F600};

  /** Random spellings of one type, and their order by the JDK's own classes. */
  private record Domain(Function<Random, String> values, Comparator<String> order) {}

  private static Domain domain(KeyType type) {
    return switch (type) {
      case TEXT ->
          new Domain(
              KeyBuilderTest::text,
              Comparator.comparing(text -> text.getBytes(UTF_8), Arrays::compareUnsigned));
      case INT ->
          new Domain(random -> Long.toString(number(random)), Comparator.comparing(Long::valueOf));
      case DECIMAL ->
          new Domain(
              random -> BigDecimal.valueOf(number(random), random.nextInt(-3, 4)).toString(),
              Comparator.comparing(BigDecimal::new));
      case DATE ->
          new Domain(
              random -> LocalDate.ofEpochDay(number(random) % 1_000_000).toString(),
              Comparator.comparing(LocalDate::parse));
      case TIMESTAMP ->
          new Domain(
              random ->
                  Instant.ofEpochSecond(number(random) % (1L << 35), number(random) % (1L << 31))
                      .toString(),
              Comparator.comparing(Instant::parse));
      case IP -> new Domain(KeyBuilderTest::address, Comparator.comparing(KeyBuilderTest::ipValue));
    };
  }

  private static long number(Random random) {
    return random.nextLong() >> (random.nextBoolean() ? 61 : random.nextInt(64));
  }

  private static String text(Random random) {
    return random
        .ints(1 + random.nextInt(4), 0, CODE_POINTS.length)
        .mapToObj(i -> Character.toString(CODE_POINTS[i]))
        .collect(Collectors.joining());
  }

  private static String address(Random random) {
    boolean four = random.nextBoolean();
    return random
        .ints(four ? 4 : 8, 0, 4)
        .mapToObj(i -> four ? Integer.toString(i * 85) : Integer.toHexString(i * 0x5555))
        .collect(Collectors.joining(four ? "." : ":"));
  }

  private static BigInteger ipValue(String address) {
    boolean four = address.contains(".");
    BigInteger value = BigInteger.valueOf(four ? 0xFFFF : 0);
    for (String part : address.split("[.:]", -1)) {
      value = value.shiftLeft(four ? 8 : 16).add(new BigInteger(part, four ? 10 : 16));
    }
    return value;
  }

  private static KeyBuilder builder(KeyType... types) {
    return new KeyBuilder(Arrays.stream(types).map(type -> new KeyColumn("k", type)).toList());
  }

  private static byte[] bytes(KeyBuilder key) {
    byte[] bytes = new byte[key.length()];
    key.buffer().getBytes(0, bytes);
    return bytes;
  }

  @ParameterizedTest
  @EnumSource
  void compositeKeysOrderAsTheirPartsDo(KeyType first) {
    Random random = new Random(first.name().hashCode());
    for (KeyType second : KeyType.values()) {
      Domain one = domain(first);
      Domain two = domain(second);
      for (int round = 0; round < 500; round++) {
        String a1 = one.values.apply(random);
        String b1 = random.nextInt(4) == 0 ? a1 : one.values.apply(random);
        String a2 = two.values.apply(random);
        String b2 = two.values.apply(random);
        byte[] a = bytes(builder(first, second).add(a1).add(a2));
        KeyBuilder b = builder(first, second).add(b1).add(b2);
        int leading = one.order.compare(a1, b1);
        assertThat(Integer.signum(Arrays.compareUnsigned(a, bytes(b))))
            .as("(%s, %s) against (%s, %s)", a1, a2, b1, b2)
            .isEqualTo(Integer.signum(leading != 0 ? leading : two.order.compare(a2, b2)));

        byte[] prefix = bytes(builder(first).add(b1));
        assertThat(Arrays.mismatch(prefix, a) == prefix.length).isEqualTo(leading == 0);
        assertThat(KeyParts.partLength(first, b.buffer(), 0)).isEqualTo(prefix.length);
        assertThat(bytes(builder(first).add(new RowBuilder().add(b1).row(), 0))).isEqualTo(prefix);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "INT, 007, 7",
    "INT, 7.0, +7",
    "INT, -0, 0",
    "DECIMAL, 1.10, 1.1",
    "DECIMAL, 100, 1E+2",
    "DECIMAL, -0.00, 0",
    "TIMESTAMP, 2026-03-04 13:00:00+01:00, 2026-03-04T12:00:00Z",
    "TIMESTAMP, 2026-03-04 13:00:00+01, 2026-03-04T12:00",
    "TIMESTAMP, 2026-03-04, 2026-03-04T00:00:00.000Z",
    "IP, 10.0.0.1, ::ffff:10.0.0.1"
  })
  void spellingsOfOneValueGiveOneKey(KeyType type, String one, String other) {
    assertThat(bytes(builder(type).add(new RowBuilder().add(one).row(), 0)))
        .isEqualTo(bytes(builder(type).add(other)));
  }

  @ParameterizedTest
  @CsvSource({
    "INT, 4x",
    "INT, -",
    "INT, 1.5",
    "INT, 1E+3",
    "INT, 9223372036854775808",
    "DECIMAL, NaN",
    "DATE, 2026-02-30",
    "TIMESTAMP, 2026-03-04T25:00:00",
    "IP, 1.2.3",
    "IP, 1.2.3.256",
    "IP, localhost"
  })
  void valueOfAnotherTypeIsRefusedAndQuoted(KeyType type, String value) {
    assertThatExceptionOfType(BadKeyException.class)
        .isThrownBy(() -> builder(type).add(new RowBuilder().add(value).row(), 0))
        .withMessageStartingWith("'" + value + "' in key column k is not");
  }

  @Test
  void looseTextIgnoresCaseAndOuterSpace() {
    List<KeyColumn> loose =
        List.of(new KeyColumn("k", KeyType.TEXT).withIgnoreCase(true).withTrim(true));
    assertThat(bytes(new KeyBuilder(loose).add("\u00a0Straße ")))
        .isEqualTo(bytes(new KeyBuilder(loose).add("STRASSE")));
  }

  @Test
  void nullOrEmptyPartMakesTheKeyNull() {
    assertThat(builder(KeyType.TEXT, KeyType.INT).add("").add(1).isNull()).isTrue();
    assertThat(builder(KeyType.TEXT, KeyType.INT).add("a").addNull().isNull()).isTrue();
    assertThat(builder(KeyType.TEXT, KeyType.INT).add(" ").add(1).isNull()).isFalse();
  }
}
