/** How a task finds, copies and joins with its part of a table. */
@NullMarked
package dev.weir.flink.internal.table;

import org.jspecify.annotations.NullMarked;
