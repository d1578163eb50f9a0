package dev.weir.flink;

import dev.weir.flink.internal.table.Shard;
import dev.weir.flink.internal.table.ShardList;
import dev.weir.flink.internal.table.ShardStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Publishes a build once every shard has been uploaded. */
@SuppressWarnings("NullAway.Init")
final class ShardPublisher extends AbstractStreamOperator<Void>
    implements OneInputStreamOperator<byte[], Void> {
  private static final long serialVersionUID = 1;

  private final Build build;
  private transient List<Shard> shards;

  ShardPublisher(Build build) {
    this.build = build;
  }

  @Override
  public void open() throws Exception {
    super.open();
    shards = new ArrayList<>();
  }

  @Override
  public void processElement(StreamRecord<byte[]> receipt) throws IOException {
    shards.add(Shard.read(new DataInputDeserializer(receipt.getValue())));
  }

  @Override
  public void finish() throws IOException {
    shards.sort(Comparator.comparingInt(Shard::number));
    List<Integer> numbers = shards.stream().map(Shard::number).toList();
    if (!numbers.equals(IntStream.range(0, build.shards()).boxed().toList())) {
      throw new IOException("a build of " + build.shards() + " shards has given " + numbers);
    }
    ShardList layout = build.layout();
    new ShardStore(build.path())
        .publish(build.id(), new ShardList(layout.schema(), layout.shardKey().size(), shards));
  }
}
