package dev.weir.formats.internal;

import static dev.weir.formats.internal.Records.DEFAULTS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.KeyType;
import dev.weir.formats.Format;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JdbcTest {
  @TempDir Path directory;

  @Test
  void sqliteValuesKeepTheirKindWhateverTheColumnSays() throws Exception {
    String url = "jdbc:sqlite:" + directory.resolve("a.db");
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE TABLE t (id INTEGER, n INTEGER, ok BOOLEAN, day DATE)");
      statement.execute(
          "INSERT INTO t VALUES (1, 5000000000, 1, '2026-03-04'), (2, 'many', 0, NULL)");
    }
    Records read = Records.of(Source.jdbc(url, "SELECT * FROM t"), DEFAULTS);
    assertThat(KeyReader.typeOf(read.columns(), "id")).isEqualTo(KeyType.INT);
    assertThat(read.throughParquet().as(Format.JSONL).replace('"', '\''))
        .isEqualTo(
            """
            {'id':1,'n':5000000000,'ok':true,'day':'2026-03-04'}
            {'id':2,'n':'many','ok':false,'day':null}
            """);
  }

  @Test
  void mistypedSqlitePathCreatesNoFile() {
    Path file = directory.resolve("typo.db");
    assertThatThrownBy(() -> Source.jdbc("jdbc:sqlite:" + file, "SELECT 1").open(DEFAULTS))
        .hasMessageContaining("typo.db");
    assertThat(file).doesNotExist();
  }

  /** No driver takes any of these, so nothing is contacted. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:none://h/db?password=hunter2&user=u",
        "jdbc:none://h/db?password=a@hunter2",
        "jdbc:none://u:hunter2@h/db",
        "jdbc:none://u:hunter2?x=y@h/db",
        "jdbc:none://h;user=u;password=hunter2",
        "jdbc:none:thin:u/hunter2@//h/db"
      })
  void passwordIsInNoNameOrMessage(String url) {
    Source source = Source.jdbc(url, "SELECT 1");
    assertThat(source.name()).startsWith("jdbc:none:").doesNotContain("hunter2");
    assertThatThrownBy(() -> source.open(DEFAULTS))
        .hasMessageContaining("no driver")
        .hasMessageNotContaining("hunter2");
  }
}
