/** Files against files: Gamma's cascade of parallel hash joins. See {@link BatchJoin}. */
@NullMarked
package dev.weir.join.cascade;

import org.jspecify.annotations.NullMarked;
