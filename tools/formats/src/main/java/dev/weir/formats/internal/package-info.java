/**
 * Readers and writers that work a batch at a time, for Weir's own tools.
 *
 * <p>A {@code Source} opens a {@code RecordReader}, which fills {@code RecordBatch}es. A {@code
 * KeyReader} takes keys from their rows, and a {@code RecordWriter} writes rows, often to an {@code
 * OutputFile}.
 */
@NullMarked
package dev.weir.formats.internal;

import org.jspecify.annotations.NullMarked;
