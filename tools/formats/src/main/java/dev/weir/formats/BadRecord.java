package dev.weir.formats;

/**
 * A record that cannot be used.
 *
 * @param source the name of its file, stream or database, without any password
 * @param line where it began, from 1; in a source without lines, its number or its offset
 * @param text the record, without its line ending
 */
public record BadRecord(String source, long line, String reason, String text) {}
