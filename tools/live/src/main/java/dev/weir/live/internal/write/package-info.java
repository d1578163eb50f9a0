/** Writes, direct or through an event log. */
@NullMarked
package dev.weir.live.internal.write;

import org.jspecify.annotations.NullMarked;
