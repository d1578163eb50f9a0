/** Subscriptions, and the messages that keep them up to date. */
@NullMarked
package dev.weir.live.internal.hub;

import org.jspecify.annotations.NullMarked;
