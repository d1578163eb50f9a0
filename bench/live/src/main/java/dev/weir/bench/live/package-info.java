/** The experiments of Lindgren's thesis on continuous queries. */
@NullMarked
package dev.weir.bench.live;

import org.jspecify.annotations.NullMarked;
