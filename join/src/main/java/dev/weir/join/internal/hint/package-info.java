/** Says why events found no row: {@link dev.weir.join.internal.hint.NearMisses}. */
@NullMarked
package dev.weir.join.internal.hint;

import org.jspecify.annotations.NullMarked;
