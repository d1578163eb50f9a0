package dev.weir;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
  @Test
  void partIsBoundByItsOwnLimitAndByWhatTheWholeHasFree() {
    MemoryBudget whole = new MemoryBudget(100);
    MemoryBudget one = whole.part(60);
    MemoryBudget other = whole.part(600);
    assertThat(other.limitBytes()).isEqualTo(100);
    assertThat(one.tryReserve(61)).isFalse();
    assertThat(one.tryReserve(60)).isTrue();
    assertThat(other.freeBytes()).isEqualTo(40);
    assertThat(other.tryReserve(41)).isFalse();
    assertThat(other.usedBytes()).isZero();
    assertThat(other.peakBytes()).isZero();
    one.release(50);
    assertThat(other.tryReserve(90)).isTrue();
    assertThat(whole.usedBytes()).isEqualTo(100);
  }
}
