package dev.weir.flink.internal.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(20)
class LocalCopyTest {
  @TempDir Path source;
  @TempDir Path table;
  @TempDir Path local;
  private Shard shard;

  @BeforeEach
  void upload() throws IOException {
    Files.writeString(source.resolve("manifest"), "rows");
    shard = new ShardStore(table.toString()).upload(source, "build", 0);
  }

  @Test
  void tasksShareACopyAndARestartFindsItStillThere() throws IOException {
    LocalCopy first = acquire();
    LocalCopy second = acquire();
    Path copy = first.fetch();
    Files.delete(stored());
    first.release(Duration.ZERO);
    assertThat(second.fetch()).isEqualTo(copy);
    second.release(Duration.ofHours(1));

    LocalCopy restarted = acquire();
    assertThat(restarted.fetch().resolve("manifest")).hasContent("rows");
    restarted.release(Duration.ZERO);
  }

  @Test
  void copyIsDeletedAfterItsRetention() throws Exception {
    LocalCopy copy = acquire();
    Path lock = Path.of(copy.fetch() + ".lock");
    assertThat(lock).exists();
    copy.release(Duration.ofMillis(1));
    while (Files.exists(lock)) {
      Thread.sleep(5);
    }
    assertThat(local).isEmptyDirectory();
  }

  @Test
  void failedCopyLeavesNothingAndCanBeTriedAgain() throws IOException {
    LocalCopy copy = acquire();
    Files.writeString(stored(), "row");
    assertThatThrownBy(copy::fetch).hasMessageContaining("corrupt: expected 4 bytes");
    assertThat(local).isEmptyDirectory();
    Files.writeString(stored(), "rows");
    assertThat(copy.fetch().resolve("manifest")).hasContent("rows");
    copy.release(Duration.ZERO);
  }

  private LocalCopy acquire() {
    return LocalCopy.acquire(table.toString(), shard, local.toString());
  }

  private Path stored() {
    return table.resolve(shard.directory()).resolve("manifest");
  }
}
