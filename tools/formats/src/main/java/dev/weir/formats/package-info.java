/** Formats and bad records. The readers and writers are in {@link dev.weir.formats.io}. */
@NullMarked
package dev.weir.formats;

import org.jspecify.annotations.NullMarked;
