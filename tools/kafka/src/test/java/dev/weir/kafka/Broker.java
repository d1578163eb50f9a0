package dev.weir.kafka;

import static java.util.Map.entry;

import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.test.KafkaClusterTestKit;
import org.apache.kafka.common.test.TestKitNodes;
import org.apache.kafka.common.utils.Exit;

/** A real broker on loopback, which all tests of a JVM share and which ends with it. */
public final class Broker {
  /** For SASL/PLAIN over TLS at {@link #secureAddress}. */
  public static final String USER = "weir";

  public static final String PASSWORD = "sluice-gate";

  private static Broker shared;

  private final String address = freeAddress();
  private final String secureAddress = freeAddress();
  private final TlsIdentity identity = TlsIdentity.create();
  private final AtomicInteger topics = new AtomicInteger();
  private final Admin admin;
  private final KafkaProducer<String, String> producer;

  private Broker() throws Exception {
    // The kit deletes its directory as the JVM ends, and a broker that notices would halt it.
    Exit.Procedure refuse =
        (status, message) -> {
          throw new IllegalStateException("the test broker gave up: " + message);
        };
    Exit.setHaltProcedure(refuse);
    Exit.setExitProcedure(refuse);
    TestKitNodes nodes =
        new TestKitNodes.Builder()
            .setCombined(true)
            .setNumBrokerNodes(1)
            .setNumControllerNodes(1)
            .setPerServerProperties(Map.of(0, settings()))
            .build();
    KafkaClusterTestKit cluster = new KafkaClusterTestKit.Builder(nodes).build();
    cluster.format();
    cluster.startup();
    cluster.waitForReadyBrokers();
    admin = Admin.create(Map.of("bootstrap.servers", address));
    producer = producer(Map.of());
  }

  /** Starts it, if no test has yet. */
  public static synchronized Broker shared() {
    if (shared == null) {
      try {
        shared = new Broker();
      } catch (Exception e) {
        throw new IllegalStateException("the test broker did not start", e);
      }
    }
    return shared;
  }

  /** The listeners have names of our own, as the kit would serve its own on every interface. */
  private Map<String, String> settings() throws IOException {
    String quorum = freeAddress();
    return Map.ofEntries(
        entry(
            "listeners",
            "OPEN://%s,SASL://%s,QUORUM://%s".formatted(address, secureAddress, quorum)),
        entry("listener.security.protocol.map", "OPEN:PLAINTEXT,SASL:SASL_SSL,QUORUM:PLAINTEXT"),
        entry("inter.broker.listener.name", "OPEN"),
        entry("controller.listener.names", "QUORUM"),
        entry("controller.quorum.voters", "0@" + quorum),
        entry("ssl.keystore.type", "PEM"),
        entry("ssl.keystore.key", identity.key()),
        entry("ssl.keystore.certificate.chain", identity.certificate()),
        entry("sasl.enabled.mechanisms", "PLAIN"),
        entry(
            "listener.name.sasl.plain.sasl.jaas.config",
            "org.apache.kafka.common.security.plain.PlainLoginModule required user_%s=\"%s\";"
                .formatted(USER, PASSWORD)),
        entry("auto.create.topics.enable", "false"),
        entry("offsets.topic.num.partitions", "1"),
        entry("offsets.topic.replication.factor", "1"),
        entry("transaction.state.log.num.partitions", "1"),
        entry("transaction.state.log.replication.factor", "1"),
        entry("transaction.state.log.min.isr", "1"),
        entry("transaction.abort.timed.out.transaction.cleanup.interval.ms", "200"),
        entry("group.initial.rebalance.delay.ms", "0"),
        entry("group.min.session.timeout.ms", "100"),
        entry("group.consumer.min.heartbeat.interval.ms", "100"),
        entry("group.consumer.heartbeat.interval.ms", "100"),
        entry("group.consumer.assignment.interval.ms", "0"),
        entry("log.cleaner.backoff.ms", "100"),
        entry("log.initial.task.delay.ms", "100"),
        entry("broker.session.timeout.ms", "600000"));
  }

  private static String freeAddress() throws IOException {
    return InetAddress.getLoopbackAddress().getHostAddress() + ":" + Ports.free();
  }

  /** {@code HOST:PORT}, with no authentication. */
  public String address() {
    return address;
  }

  public String secureAddress() {
    return secureAddress;
  }

  /** What a client of {@link #secureAddress} must trust, as PEM. */
  public String certificate() {
    return identity.certificate();
  }

  public String url(String topic) {
    return "kafka://" + address + "/" + topic;
  }

  public Admin admin() {
    return admin;
  }

  /** Makes a topic, and returns its name, which no other has. */
  public String topic(int partitions) throws Exception {
    return topic(partitions, Map.of());
  }

  public String topic(int partitions, Map<String, String> settings) throws Exception {
    String name = "topic-" + topics.incrementAndGet();
    create(name, partitions, settings);
    return name;
  }

  /** Returns once every partition has a leader. */
  public void create(String name, int partitions, Map<String, String> settings) throws Exception {
    admin
        .createTopics(List.of(new NewTopic(name, partitions, (short) 1).configs(settings)))
        .all()
        .get();
    try (KafkaConsumer<String, String> consumer = consumer(Map.of())) {
      while (consumer.partitionsFor(name).size() < partitions) {
        Thread.sleep(5);
      }
      consumer.endOffsets(partitions(consumer, name));
    }
  }

  /** A producer for the caller to close. */
  public KafkaProducer<String, String> producer(Map<String, Object> settings) {
    Map<String, Object> all = new HashMap<>(settings);
    all.put("bootstrap.servers", address);
    all.put("retry.backoff.ms", 10);
    return new KafkaProducer<>(all, new StringSerializer(), new StringSerializer());
  }

  /** Sends values without keys, to the partitions in turn. */
  public void send(String topic, List<String> values) throws Exception {
    int partitions = producer.partitionsFor(topic).size();
    List<ProducerRecord<String, String>> records = new ArrayList<>();
    for (String value : values) {
      records.add(new ProducerRecord<>(topic, records.size() % partitions, null, value));
    }
    send(records);
  }

  /** Returns once the broker has them all. */
  public void send(List<ProducerRecord<String, String>> records) throws Exception {
    List<Future<?>> sent = new ArrayList<>();
    records.forEach(record -> sent.add(producer.send(record)));
    producer.flush();
    for (Future<?> each : sent) {
      each.get();
    }
  }

  /** The committed messages so far. */
  public List<ConsumerRecord<String, String>> read(String topic) {
    awaitMarkers();
    try (KafkaConsumer<String, String> consumer = consumer(Map.of())) {
      List<TopicPartition> partitions = partitions(consumer, topic);
      consumer.assign(partitions);
      Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
      List<ConsumerRecord<String, String>> records = new ArrayList<>();
      while (partitions.stream().anyMatch(each -> consumer.position(each) < ends.get(each))) {
        consumer.poll(Duration.ofMillis(10)).forEach(records::add);
      }
      return records;
    }
  }

  /** A commit returns before its markers are written, and only they show its messages. */
  private void awaitMarkers() {
    var committing =
        new ListTransactionsOptions().filterStates(List.of(TransactionState.PREPARE_COMMIT));
    try {
      await(() -> admin.listTransactions(committing).all().get().isEmpty());
    } catch (Exception e) {
      throw new IllegalStateException("the broker did not list its transactions", e);
    }
  }

  public List<String> values(String topic) {
    return read(topic).stream().map(ConsumerRecord::value).toList();
  }

  /** A group's offsets, by partition. */
  public Map<Integer, Long> offsets(String group) throws Exception {
    Map<Integer, Long> offsets = new HashMap<>();
    admin
        .listConsumerGroupOffsets(group)
        .partitionsToOffsetAndMetadata()
        .get()
        .forEach((partition, next) -> offsets.put(partition.partition(), next.offset()));
    return offsets;
  }

  /** The sum of a group's offsets. */
  public long committed(String group) throws Exception {
    return offsets(group).values().stream().mapToLong(Long::longValue).sum();
  }

  /** Returns once the condition holds. The test's timeout bounds it. */
  public static void await(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      Thread.sleep(20);
    }
  }

  /** A consumer of committed messages from the start, for the caller to close. */
  public KafkaConsumer<String, String> consumer(Map<String, Object> settings) {
    Map<String, Object> all = new HashMap<>(settings);
    all.put("bootstrap.servers", address);
    all.put("isolation.level", "read_committed");
    all.put("auto.offset.reset", "earliest");
    all.put("fetch.max.wait.ms", 10);
    all.put("retry.backoff.ms", 10);
    return new KafkaConsumer<>(all, new StringDeserializer(), new StringDeserializer());
  }

  private static List<TopicPartition> partitions(KafkaConsumer<?, ?> consumer, String topic) {
    return consumer.partitionsFor(topic).stream()
        .map(info -> new TopicPartition(topic, info.partition()))
        .toList();
  }
}
