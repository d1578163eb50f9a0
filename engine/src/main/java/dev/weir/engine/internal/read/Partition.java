package dev.weir.engine.internal.read;

import dev.weir.engine.internal.format.Separators;
import java.io.IOException;
import org.agrona.concurrent.UnsafeBuffer;

/** A partition that can be searched: its directory, and pages that are made ready on first use. */
public interface Partition {
  /** Its number in the snapshot. */
  int number();

  /** One for each page. */
  Separators separators();

  /** The offset in {@link #bufferOf} of a decoded page that is checked and safe to search. */
  int page(int page) throws IOException;

  /** The memory that holds a page, once {@link #page} has made it ready. */
  UnsafeBuffer bufferOf(int page);
}
