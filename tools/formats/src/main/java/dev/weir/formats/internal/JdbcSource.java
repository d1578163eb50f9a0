package dev.weir.formats.internal;

import java.io.IOException;

/** A query on a database. */
final class JdbcSource implements Source {
  private final JdbcUrl url;
  private final String query;

  JdbcSource(JdbcUrl url, String query) {
    this.url = url;
    this.query = query;
  }

  @Override
  public String name() {
    return url.name;
  }

  @Override
  public RecordReader open(ReadOptions options) throws IOException {
    return JdbcReader.open(url, query, options);
  }
}
