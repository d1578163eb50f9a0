/** The index clients, which find a query's initial rows. */
@NullMarked
package dev.weir.live.internal.index;

import org.jspecify.annotations.NullMarked;
