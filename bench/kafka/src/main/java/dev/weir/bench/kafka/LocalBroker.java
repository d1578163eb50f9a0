package dev.weir.bench.kafka;

import dev.weir.bench.headline.Fork;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import kafka.Kafka;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/** A broker in a process of its own, on loopback, with Kafka's defaults for all that matters. */
public final class LocalBroker implements AutoCloseable {
  private static final List<String> HEAP = List.of("-Xmx1g", "-Xmn256m", "-XX:+UseParallelGC");

  public final String address = freeAddress();
  final Admin admin;
  private final Path log;
  private final Process process;

  /** Goes on with the data in the directory, if there are any. */
  public LocalBroker(Path directory) throws Exception {
    log = directory.resolve("log");
    String settings =
        """
        process.roles=broker,controller
        node.id=0
        listeners=PLAINTEXT://%s,CONTROLLER://%s
        controller.listener.names=CONTROLLER
        controller.quorum.voters=0@%2$s
        log.dirs=%s
        offsets.retention.minutes=5000000
        offsets.topic.num.partitions=1
        offsets.topic.replication.factor=1
        transaction.state.log.num.partitions=1
        transaction.state.log.replication.factor=1
        transaction.state.log.min.isr=1
        group.initial.rebalance.delay.ms=500
        log.cleaner.dedupe.buffer.size=4194304
        log.segment.delete.delay.ms=0
        log.initial.task.delay.ms=0
        """
            .formatted(address, freeAddress(), log);
    String file = Files.writeString(directory.resolve("broker.properties"), settings).toString();
    List<String> format = List.of("format", "-t", Uuid.randomUuid().toString(), "-c", file);
    if (!Files.exists(log) && start(HEAP, StorageTool.class, format).waitFor() != 0) {
      throw new IOException("cannot format the broker's directory");
    }
    process = start(HEAP, Kafka.class, List.of(file));
    admin = Admin.create(Map.of("bootstrap.servers", address));
  }

  /** Runs a class of this program, and shows only its errors. */
  static Process start(List<String> options, Class<?> main, List<String> args) throws IOException {
    return new ProcessBuilder(Fork.java(options, main, args))
        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
        .redirectError(ProcessBuilder.Redirect.INHERIT)
        .start();
  }

  private static String freeAddress() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return "127.0.0.1:" + socket.getLocalPort();
    }
  }

  /** Its messages never expire, whatever their timestamps. */
  public void create(String topic, int partitions) throws Exception {
    NewTopic wanted =
        new NewTopic(topic, partitions, (short) 1).configs(Map.of("retention.ms", "-1"));
    admin.createTopics(List.of(wanted)).all().get();
  }

  static List<TopicPartition> partitions(String topic, int count) {
    return IntStream.range(0, count).mapToObj(at -> new TopicPartition(topic, at)).toList();
  }

  Path logOf(TopicPartition partition) {
    return log.resolve(partition.toString());
  }

  /** The sum of the partitions' end offsets. */
  long size(List<TopicPartition> partitions) throws Exception {
    Map<TopicPartition, OffsetSpec> latest = new HashMap<>();
    partitions.forEach(partition -> latest.put(partition, OffsetSpec.latest()));
    return admin.listOffsets(latest).all().get().values().stream()
        .mapToLong(end -> end.offset())
        .sum();
  }

  /** A group's offsets in these partitions, or 0. */
  long[] committed(String group, List<TopicPartition> partitions) throws Exception {
    Map<TopicPartition, OffsetAndMetadata> offsets =
        admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get();
    OffsetAndMetadata none = new OffsetAndMetadata(0);
    return partitions.stream().mapToLong(at -> offsets.getOrDefault(at, none).offset()).toArray();
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
    process.destroy();
    process.onExit().join();
  }
}
