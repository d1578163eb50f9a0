package dev.weir.live.internal.index;

import dev.weir.formats.internal.Postgres;
import dev.weir.live.internal.query.Shape;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PostgresStoreTest extends IndexStoreContract {
  private static Postgres postgres;
  private static String url;

  @BeforeAll
  static void start(@TempDir Path home) throws Exception {
    postgres = new Postgres(home);
    url =
        "jdbc:postgresql://127.0.0.1:"
            + postgres.port
            + "/postgres?user=weir&password="
            + Postgres.PASSWORD;
  }

  @AfterAll
  static void stop() throws Exception {
    if (postgres != null) {
      postgres.stop();
    }
  }

  @Override
  IndexStore store(List<Shape> shapes) {
    return new PostgresStore(url, name, shapes);
  }

  @Override
  void lose() throws Exception {
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      statement.execute("TRUNCATE " + name);
    }
  }

  @Override
  String kind() {
    return "postgres";
  }

  @Override
  String server() {
    return "\"postgres\":\"" + url + "\",";
  }

  @Test
  void emptiedIndexIsScannedAroundAndBuiltAgain() throws Exception {
    checkLossWhileInUse();
  }
}
