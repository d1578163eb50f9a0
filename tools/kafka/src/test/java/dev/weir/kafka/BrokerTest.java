package dev.weir.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class BrokerTest {
  @Test
  void givesBackWhatItWasSent() throws Exception {
    Broker broker = Broker.shared();
    String topic = broker.topic(2);
    broker.send(topic, List.of("a", "b", "c"));
    assertThat(broker.values(topic)).containsExactlyInAnyOrder("a", "b", "c");
  }
}
