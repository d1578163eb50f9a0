package dev.weir.flink;

import dev.weir.IoMode;
import dev.weir.join.JoinType;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A user's program: builds the shop's shards, then joins with them in both ways. */
final class ShopJobs {
  private ShopJobs() {}

  /** Takes the directory of Flink's configuration, where it also keeps its files. */
  public static void main(String[] args) throws Exception {
    String home = args[0];
    Path table = Path.of(home, "table");
    Path local = Path.of(home, "local");
    StreamExecutionEnvironment build = job(home);
    Shop.build(build, table, 4, local);
    build.execute("build");

    StreamExecutionEnvironment job = job(home).enableCheckpointing(200);
    DataStream<Long> orders = Orders.stream(job, () -> !Files.exists(Path.of(home, "killed")));
    Ledger.write(
        WeirJoin.against(table.toString())
            .type(JoinType.LEFT)
            .ordered(false)
            .memoryBytes(6 << 20)
            .io(IoMode.READ)
            .localDirectory(local.toString())
            .join(orders, Shop::key, Shop::line, Types.STRING),
        Path.of(home, "stream"));
    Ledger.write(Orders.joinInSql(orders, table, local), Path.of(home, "sql"));
    job.execute("join");
    System.exit(0);
  }

  private static StreamExecutionEnvironment job(String home) {
    return new StreamExecutionEnvironment(GlobalConfiguration.loadConfiguration(home));
  }
}
