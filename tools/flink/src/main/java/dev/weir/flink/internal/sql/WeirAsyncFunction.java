package dev.weir.flink.internal.sql;

import dev.weir.KeyBuilder;
import dev.weir.flink.internal.table.DirectMemory;
import dev.weir.flink.internal.table.Slots;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.agrona.CloseHelper;
import org.agrona.concurrent.UnsafeBuffer;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.AsyncLookupFunction;
import org.apache.flink.table.functions.FunctionContext;

/** One task of a lookup join. Flink's operator holds the events, watermarks and checkpoints. */
@SuppressWarnings("NullAway.Init")
public final class WeirAsyncFunction extends AsyncLookupFunction {
  private static final long serialVersionUID = 1;

  private final Lookup lookup;
  private transient KeyBuilder key;
  private transient DirectMemory memory;
  private transient LookupThread own;
  private transient Strays strays;

  WeirAsyncFunction(Lookup lookup) {
    this.lookup = lookup;
  }

  @Override
  public void open(FunctionContext context) throws IOException {
    TaskInfo task = context.getTaskInfo();
    Slots slots =
        lookup.shuffled()
            ? Slots.ownedBy(task.getIndexOfThisSubtask(), task.getNumberOfParallelSubtasks())
            : Slots.ALL;
    key = new KeyBuilder(lookup.table().schema().key());
    memory = DirectMemory.claim(lookup.settings().memoryBytes());
    own = new LookupThread(lookup, slots);
    strays = new Strays(lookup);
  }

  @Override
  public CompletableFuture<Collection<RowData>> asyncLookup(RowData values) {
    if (!lookup.condition().encode(values, key)) {
      return CompletableFuture.completedFuture(List.of());
    }
    byte[] encoded = new byte[key.length()];
    key.buffer().getBytes(0, encoded);
    Request request =
        new Request(
            new UnsafeBuffer(encoded),
            lookup.table().list().slot(key),
            lookup.condition().filter(values),
            new CompletableFuture<>());
    if (own.serves(request.slot())) {
      own.submit(request);
    } else {
      strays.submit(request);
    }
    return request.answer();
  }

  @Override
  public void close() {
    CloseHelper.closeAll(strays, own, memory);
  }
}
