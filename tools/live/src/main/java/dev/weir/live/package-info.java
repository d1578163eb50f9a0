/** Live queries: subscribe to a result and receive its changes. */
@NullMarked
package dev.weir.live;

import org.jspecify.annotations.NullMarked;
