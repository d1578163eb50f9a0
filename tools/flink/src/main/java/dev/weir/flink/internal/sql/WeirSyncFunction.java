package dev.weir.flink.internal.sql;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Collection;
import java.util.concurrent.ExecutionException;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.LookupFunction;

/** One lookup at a time, for the plans in which Flink allows no other. */
public final class WeirSyncFunction extends LookupFunction {
  private static final long serialVersionUID = 1;

  private final WeirAsyncFunction lookups;

  WeirSyncFunction(WeirAsyncFunction lookups) {
    this.lookups = lookups;
  }

  @Override
  public void open(FunctionContext context) throws IOException {
    lookups.open(context);
  }

  @Override
  public Collection<RowData> lookup(RowData values) throws IOException {
    try {
      return lookups.asyncLookup(values).get();
    } catch (ExecutionException e) {
      throw new IOException(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while waiting for the table");
    }
  }

  @Override
  public void close() {
    lookups.close();
  }
}
