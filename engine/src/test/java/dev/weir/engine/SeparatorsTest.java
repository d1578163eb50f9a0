package dev.weir.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.engine.internal.format.Separators;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;

class SeparatorsTest {
  private static final byte[] BYTES = {0, 1, 2, 3, 127, -128, -1};

  /** The template with a few bytes changed, and at times cut short, so that keys nearly tie. */
  private static byte[] variantOf(byte[] template, Random random) {
    byte[] key = template.clone();
    for (int changes = random.nextInt(3); changes > 0; changes--) {
      key[random.nextInt(key.length)] = BYTES[random.nextInt(BYTES.length)];
    }
    return random.nextInt(6) == 0 ? Arrays.copyOf(key, random.nextInt(key.length + 2)) : key;
  }

  @Test
  void floorAndPrefixAgreeWithAScan() {
    Random random = new Random(1);
    Separators separators = new Separators(1, 1);
    for (int round = 0; round < 1500; round++) {
      byte[] template = new byte[1 + random.nextInt(30)];
      random.nextBytes(template);
      List<byte[]> keys = new ArrayList<>();
      for (int count = 1 + random.nextInt(40); count > 0; count--) {
        keys.add(variantOf(template, random));
      }
      keys.sort(Arrays::compareUnsigned);
      separators.clear();
      keys.forEach(key -> separators.add(new UnsafeBuffer(key), 0, key.length));
      separators.seal();

      for (int probe = 0; probe < 30; probe++) {
        byte[] key = variantOf(template, random);
        int floor = keys.size() - 1;
        while (floor > 0 && Arrays.compareUnsigned(keys.get(floor), key) > 0) {
          floor--;
        }
        int next = Math.min(floor + 1, keys.size() - 1);
        int differs = Arrays.mismatch(keys.get(next), key);
        assertThat(separators.floor(new UnsafeBuffer(key), 0, key.length)).isEqualTo(floor);
        assertThat(separators.startsWith(next, new UnsafeBuffer(key), 0, key.length))
            .isEqualTo(differs < 0 || differs == key.length);
      }
    }
  }
}
