package dev.weir.live.internal.index;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.live.internal.query.Allowed;
import dev.weir.live.internal.query.Box;
import dev.weir.live.internal.query.Field;
import dev.weir.live.internal.query.Filter;
import dev.weir.live.internal.query.Shape;
import dev.weir.live.internal.query.Value;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Queue;
import java.util.SortedSet;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * An index in a PostgreSQL table, with a B-tree for each shape. The stamp is the row with an empty
 * id, so it changes in the same transaction as the rest and is read by the same statement.
 * Statements are made only of names that this class chooses; every value is bound.
 */
public final class PostgresStore implements IndexStore {
  private static final int BATCH_ROWS = 5000;
  private static final int SEARCH_MILLIS = 10_000;
  private static final int WRITE_MILLIS = 600_000;
  private static final String NO_SUCH_TABLE = "42P01";

  private interface Work<T> {
    T run(Connection connection) throws SQLException, IOException;
  }

  private final String url;
  private final String name;
  private final List<Shape> shapes;
  private final List<Field> fields;
  private final Queue<Connection> idle = new ConcurrentLinkedQueue<>();

  /** {@code name} is of lower-case letters, digits and underscores. */
  public PostgresStore(String url, String name, List<Shape> shapes) {
    this.url = url;
    this.name = name;
    this.shapes = shapes;
    fields = IndexStore.fields(shapes);
  }

  @Override
  public @Nullable String stamp() throws IOException {
    Work<Optional<String>> read =
        connection -> {
          try (Statement statement = connection.createStatement();
              ResultSet row =
                  statement.executeQuery("SELECT key FROM " + name + " WHERE id = ''")) {
            return row.next() ? Optional.of(new String(row.getBytes(1), UTF_8)) : Optional.empty();
          } catch (SQLException e) {
            if (NO_SUCH_TABLE.equals(e.getSQLState())) {
              return Optional.empty();
            }
            throw e;
          }
        };
    return with(SEARCH_MILLIS, read).orElse(null);
  }

  @Override
  public void rebuild(Entries entries, String stamp) throws IOException {
    String columns =
        fields.stream().map(f -> ", " + column(f) + " bytea").collect(Collectors.joining());
    inTransaction(
        connection -> {
          execute(connection, "DROP TABLE IF EXISTS " + name);
          execute(connection, "CREATE TABLE " + name + " (id bytea, key bytea" + columns + ")");
          write(connection, entries, false);
          execute(connection, "ALTER TABLE " + name + " ADD PRIMARY KEY (id)");
          for (String sorted : shapes.stream().map(this::sortedBy).distinct().toList()) {
            execute(connection, "CREATE INDEX ON " + name + " (" + sorted + ")");
          }
          execute(connection, "ANALYZE " + name);
          return execute(
              connection, "INSERT INTO " + name + " VALUES ('', ?)", stamp.getBytes(UTF_8));
        });
  }

  private String sortedBy(Shape shape) {
    return Stream.concat(
            shape.fields().stream().limit(shape.points()),
            Stream.of(shape.low(), shape.high()).filter(Objects::nonNull).distinct())
        .map(this::column)
        .collect(Collectors.joining(", "));
  }

  @Override
  public void update(String from, Entries entries, String to) throws IOException {
    inTransaction(
        connection -> {
          String move = "UPDATE " + name + " SET key = ? WHERE id = '' AND key = ?";
          if (execute(connection, move, to.getBytes(UTF_8), from.getBytes(UTF_8)) != 1) {
            throw IndexStore.lost();
          }
          write(connection, entries, true);
          return 0;
        });
  }

  private void write(Connection connection, Entries entries, boolean replaces)
      throws SQLException, IOException {
    String insert =
        "INSERT INTO " + name + " SELECT * FROM unnest(?, ?" + ", ?".repeat(fields.size()) + ")";
    for (List<Entry> batch = entries.next(BATCH_ROWS);
        !batch.isEmpty();
        batch = entries.next(BATCH_ROWS)) {
      if (replaces) {
        Object ids = array(batch, Entry::id);
        execute(connection, "DELETE FROM " + name + " WHERE id = ANY(?)", ids);
      }
      List<Entry> rows = batch.stream().filter(entry -> entry.after() != null).toList();
      List<Object> arrays = new ArrayList<>();
      arrays.add(array(rows, Entry::id));
      arrays.add(array(rows, Entry::key));
      fields.forEach(field -> arrays.add(array(rows, entry -> entry.stored(field))));
      execute(connection, insert, arrays.toArray());
    }
  }

  private static <T> byte[][] array(Collection<T> items, Function<T, @Nullable Value> value) {
    return items.stream().map(value).map(v -> v == null ? null : v.bytes()).toArray(byte[][]::new);
  }

  @Override
  public void search(Filter filter, String stamp, Candidates keys) throws IOException {
    List<Object> bound = new ArrayList<>();
    StringJoiner any = new StringJoiner(" OR ").setEmptyValue("false");
    filter.boxes().forEach(box -> any.add(condition(box, bound)));
    String sql =
        "SELECT key, true FROM %s WHERE id = '' UNION ALL (SELECT key, false FROM %s WHERE %s LIMIT %d)"
            .formatted(name, name, any, Candidates.MAX_KEYS + 1);
    Work<Boolean> read =
        connection -> {
          boolean stamped = false;
          try (PreparedStatement statement = prepare(connection, sql, bound.toArray());
              ResultSet rows = statement.executeQuery()) {
            while (rows.next()) {
              Value key = new Value(rows.getBytes(1));
              if (rows.getBoolean(2)) {
                stamped = key.equals(Value.of(stamp));
              } else {
                keys.add(key);
              }
            }
          }
          return stamped;
        };
    if (!with(SEARCH_MILLIS, read)) {
      throw IndexStore.lost();
    }
  }

  private String condition(Box box, List<Object> bound) {
    StringJoiner all = new StringJoiner(" AND ", "(", ")");
    for (Field field : box.shape().fields()) {
      Allowed allowed = box.allowed(field).cut(VALUE_BYTES);
      SortedSet<Value> listed = allowed.listed();
      Value to = allowed.to();
      if (listed == null) {
        all.add(column(field) + " >= ?");
        bound.add(allowed.from().bytes());
        if (to != null) {
          all.add(column(field) + " < ?");
          bound.add(to.bytes());
        }
      } else if (listed.size() == 1) {
        all.add(column(field) + " = ?");
        bound.add(listed.first().bytes());
      } else {
        all.add(column(field) + " = ANY(?)");
        bound.add(array(listed, value -> value));
      }
    }
    return all.toString();
  }

  private String column(Field field) {
    return "c" + fields.indexOf(field);
  }

  private static int execute(Connection connection, String sql, Object... values)
      throws SQLException {
    try (PreparedStatement statement = prepare(connection, sql, values)) {
      return statement.executeUpdate();
    }
  }

  private static PreparedStatement prepare(Connection connection, String sql, Object[] values)
      throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    for (int i = 0; i < values.length; i++) {
      statement.setObject(i + 1, values[i]);
    }
    return statement;
  }

  private void inTransaction(Work<Integer> work) throws IOException {
    with(
        WRITE_MILLIS,
        connection -> {
          connection.setAutoCommit(false);
          int result = work.run(connection);
          connection.commit();
          connection.setAutoCommit(true);
          return result;
        });
  }

  private <T> T with(int timeoutMillis, Work<T> work) throws IOException {
    Connection connection = idle.poll();
    try {
      connection = connection != null ? connection : connect();
      connection.setNetworkTimeout(Runnable::run, timeoutMillis);
      T result = work.run(connection);
      idle.add(connection);
      return result;
    } catch (SQLException | IOException | RuntimeException e) {
      // After a restart of the server, the idle ones are broken too.
      CloseHelper.quietClose(connection);
      close();
      throw new IOException(String.valueOf(e.getMessage()).replace(url, "the JDBC URL"), e);
    }
  }

  private Connection connect() throws SQLException {
    Properties properties = new Properties();
    Map.of("user", "PGUSER", "password", "PGPASSWORD")
        .forEach(
            (property, variable) ->
                properties.compute(property, (p, none) -> System.getenv(variable)));
    return DriverManager.getConnection(url, properties);
  }

  @Override
  public void close() {
    for (Connection connection; (connection = idle.poll()) != null; ) {
      CloseHelper.quietClose(connection);
    }
  }
}
