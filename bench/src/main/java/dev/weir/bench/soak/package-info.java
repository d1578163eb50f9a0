/** A long run of joins under constant changes and merges, which looks for leaks and wrong rows. */
@NullMarked
package dev.weir.bench.soak;

import org.jspecify.annotations.NullMarked;
