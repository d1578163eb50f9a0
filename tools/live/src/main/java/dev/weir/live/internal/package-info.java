/** Puts a server's parts together. */
@NullMarked
package dev.weir.live.internal;

import org.jspecify.annotations.NullMarked;
