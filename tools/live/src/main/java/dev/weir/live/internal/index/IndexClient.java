package dev.weir.live.internal.index;

import dev.weir.Row;
import dev.weir.engine.Table;
import dev.weir.live.internal.query.Filter;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Finds the rows of a query. Safe for any thread. */
public interface IndexClient {
  /** Exactly the rows of a pinned version that the filter matches, in key order. */
  Rows query(Filter filter, Table version) throws IOException;

  /** Rows that are read as they are asked for. For one thread at a time. */
  interface Rows extends AutoCloseable {
    /** Valid until the next call; null at the end. */
    @Nullable Row next() throws IOException;

    @Override
    void close();
  }
}
