package dev.weir.bench.cascade;

import dev.weir.Column;
import dev.weir.KeyType;
import dev.weir.Row;
import dev.weir.RowBuilder;
import dev.weir.formats.Format;
import dev.weir.formats.internal.OutputColumn;
import dev.weir.formats.internal.OutputFile;
import dev.weir.formats.internal.RecordWriter;
import dev.weir.formats.internal.WriteOptions;
import dev.weir.join.Equality;
import dev.weir.join.Input;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** TPC-H's customer, orders and lineitem, and the join of the three. */
final class Tpch {
  private static final List<TpchTable<?>> TABLES =
      List.of(TpchTable.CUSTOMER, TpchTable.ORDERS, TpchTable.LINE_ITEM);
  private static final List<Equality> CONDITIONS =
      List.of(
          new Equality("customer.c_custkey", "orders.o_custkey", KeyType.INT),
          new Equality("orders.o_orderkey", "lineitem.l_orderkey", KeyType.INT));

  private Tpch() {}

  /** All columns of the three tables as CSV. Files that are already there are kept. */
  static FileJoin files(double scale, Path directory) throws IOException {
    Files.createDirectories(directory);
    List<Path> files = new ArrayList<>();
    for (TpchTable<?> table : TABLES) {
      Path file = directory.resolve(table.getTableName() + ".csv");
      if (!Files.exists(file)) {
        write(table, scale, file);
      }
      files.add(file);
    }
    return new FileJoin(files, CONDITIONS);
  }

  /** The tables in memory, with only the fifth of the customers that TPC-H's query 3 keeps. */
  static Query oneMarketSegment(double scale) {
    List<Input> inputs =
        TABLES.stream().map(table -> new Input(table.getTableName(), columns(table))).toList();
    int segment = inputs.get(0).indexOf("c_mktsegment");
    List<List<Row>> rows = new ArrayList<>();
    for (TpchTable<?> table : TABLES) {
      rows.add(
          rows(table, scale)
              .filter(row -> table != TpchTable.CUSTOMER || "BUILDING".equals(row.text(segment)))
              .map(Row::copy)
              .toList());
    }
    return new Query(inputs, rows, CONDITIONS);
  }

  private static void write(TpchTable<?> table, double scale, Path path) throws IOException {
    List<OutputColumn> columns =
        OutputColumn.allOf(columns(table).stream().map(Column::new).toList());
    try (OutputFile file = OutputFile.create(path);
        RecordWriter writer =
            RecordWriter.open(file.stream(), WriteOptions.of(Format.CSV), columns)) {
      for (var rows = rows(table, scale).iterator(); rows.hasNext(); ) {
        writer.write(rows.next());
      }
      writer.finish();
      file.commit();
    }
  }

  private static List<String> columns(TpchTable<?> table) {
    return table.getColumns().stream().map(TpchColumn::getColumnName).toList();
  }

  /** Each row is valid until the next. */
  private static Stream<Row> rows(TpchTable<?> table, double scale) {
    RowBuilder row = new RowBuilder();
    return StreamSupport.stream(table.createGenerator(scale, 1, 1).spliterator(), false)
        .map(TpchEntity::toLine)
        .map(
            line -> {
              row.reset();
              for (int from = 0, bar; (bar = line.indexOf('|', from)) >= 0; from = bar + 1) {
                row.add(line.substring(from, bar));
              }
              return row.row();
            });
  }
}
