/** Applies plain rows and Debezium events to a table: see {@link RecordApplier}. */
@NullMarked
package dev.weir.formats.internal.changes;

import org.jspecify.annotations.NullMarked;
