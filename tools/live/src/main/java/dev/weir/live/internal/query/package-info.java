/** The query file, and what its queries match. */
@NullMarked
package dev.weir.live.internal.query;

import org.jspecify.annotations.NullMarked;
