/** HTTP and WebSocket. */
@NullMarked
package dev.weir.live.internal.net;

import org.jspecify.annotations.NullMarked;
