/** Rows in and out of files, pipes and databases, and changes into tables. */
@NullMarked
package dev.weir.formats.io;

import org.jspecify.annotations.NullMarked;
