/** The SQL lookup connector. */
@NullMarked
package dev.weir.flink.internal.sql;

import org.jspecify.annotations.NullMarked;
