package dev.weir.flink.internal.sql;

import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.agrona.DirectBuffer;
import org.apache.flink.table.data.RowData;

/** One event's lookup. The event itself stays with Flink. */
record Request(
    DirectBuffer key,
    int slot,
    Predicate<RowData> filter,
    CompletableFuture<Collection<RowData>> answer,
    Consumer<Throwable> onFailure) {
  void fail(Throwable cause) {
    onFailure.accept(cause);
  }
}
