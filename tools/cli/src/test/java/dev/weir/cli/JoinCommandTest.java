package dev.weir.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JoinCommandTest {
  private static final String JOIN = "join @orders.csv @products.csv --on product=id";

  private Cli cli;

  @BeforeEach
  void writeFiles(@TempDir Path directory) throws IOException {
    cli = new Cli(directory);
    cli.write("orders.csv", "name,product\nAnn,7\nBo,9\nCy,\nDi,2\n");
    cli.write("products.csv", "id,name,price\n2,Pan,1.10\n7,Kettle,0420\n2,Pot,none\n");
  }

  @Test
  void eachTypeGivesItsRowsInInputOrder() {
    String header = "name,product,products_name,price\n";
    String last = "Di,2,Pan,1.10\nDi,2,Pot,none\n";
    assertThat(cli.run(JOIN).ok()).isEqualTo(header + "Ann,7,Kettle,0420\n" + last);
    assertThat(cli.run(JOIN + " --type left --default price=0 --default products_name=?").ok())
        .isEqualTo(header + "Ann,7,Kettle,0420\nBo,9,?,0\nCy,,?,0\n" + last);
    assertThat(cli.run(JOIN + " --type semi").ok()).isEqualTo("name,product\nAnn,7\nDi,2\n");
    assertThat(cli.run(JOIN + " --type anti").ok()).isEqualTo("name,product\nBo,9\nCy,\n");
  }

  @Test
  void selectPrefixAndDuplicatesShapeTheAddedColumns() {
    assertThat(cli.run(JOIN + " --select price,id --prefix p. --duplicates last").ok())
        .isEqualTo("name,product,p.price,p.id\nAnn,7,0420,7\nDi,2,none,2\n");
  }

  @Test
  void prefixedNameKeepsItsMeaningWhenAJsonEventBringsIt() {
    String join = "join - @products.csv --on id --select name --prefix p_";
    assertThat(cli.pipe("{\"id\":7,\"p_name\":\"own\"}\n", join).ok())
        .isEqualTo("{\"id\":7,\"event_p_name\":\"own\",\"p_name\":\"Kettle\"}\n");
  }

  @Test
  void renamedColumnClashesWithNoOther() throws IOException {
    cli.write("t.v1.csv", "k,a,t.v1_a\n1,x,y\n");
    assertThat(cli.pipe("k,a\n1,z\n", "join - @t.v1.csv --on k").ok())
        .isEqualTo("k,a,t.v1_t.v1_a,t.v1_a\n1,z,x,y\n");
  }

  @Test
  void everyEventIsAccountedFor() throws IOException {
    Cli.Result result =
        cli.pipe(
            "n,product\n1,007\n2,4x\n3,9\n4,2,2\n5,2\n",
            "join - @products.csv --on product=id:int --select price -o @out.tsv",
            cli.args("--unmatched @miss.csv --rejects @bad.csv --stats @stats.json").toArray());
    assertThat(result.ok()).isEmpty();
    assertThat(result.err()).contains("5 events: 2 matched, 1 unmatched, 2 rejected", "3 rows");
    assertThat(cli.read("out.tsv"))
        .isEqualTo("n\tproduct\tprice\n1\t007\t0420\n5\t2\t1.10\n5\t2\tnone\n");
    assertThat(cli.read("miss.csv")).isEqualTo("n,product\n3,9\n");
    assertThat(cli.read("bad.csv")).contains("stdin,3,", "'4x'", "stdin,5,");
    assertThat(cli.read("stats.json"))
        .contains("\"read\": 5", "\"matched\": 2", "\"unmatched\": 1", "\"rejected\": 2")
        .contains("\"written\": 3", "seconds", "table_reads", "cache_hits", "peak_memory_bytes");
  }

  @Test
  void storedKeyDecidesTypesAndMayBeMetInAnyOrderOrByItsPrefix() {
    cli.pipe("a,b,v\n1,x,p\n1,y,q\n", "load - @t.weir --key a:int,b --ignore-case").ok();
    assertThat(cli.pipe("b,a\nY,01\n", "join - @t.weir --on b,a").ok())
        .isEqualTo("b,a,v\nY,01,q\n");
    assertThat(cli.pipe("a,v\n01,z\n", "join - @t.weir --on a").ok())
        .isEqualTo("a,v,b,t_v\n01,z,x,p\n01,z,y,q\n");
    assertThat(cli.pipe("b\nx\n", "join - @t.weir --on b").failed(2)).contains("leading columns");
    assertThat(cli.pipe("a\n1\n", "join - @t.weir --on a:text").failed(2)).contains("--key a:text");
    assertThat(cli.pipe("a\n1\n", "join - @t.weir --on a --trim").failed(2))
        .contains("without --trim");
  }

  @Test
  void emptyInputsAreNoError() throws IOException {
    cli.write("none.csv", "id,v\n");
    assertThat(cli.pipe("", "join - @none.csv --on id").ok()).isEmpty();
    assertThat(cli.pipe("id\n", "join - @none.csv --on id").ok()).isEqualTo("id,v\n");
    assertThat(cli.pipe("id\n1\n", "join - @none.csv --on id --type left").ok())
        .isEqualTo("id,v\n1,\n");
  }

  @Test
  void jsonFieldsThatAppearLateAreKeptOnBothSides() throws IOException {
    cli.write(
        "users.jsonl",
        "{\"u\":{\"id\":\"a\"}}\n".repeat(20_000) + "{\"u\":{\"id\":\"b\"},\"vip\":true}\n");
    String events =
        "{\"by\":{\"id\":\"A\"}}\n".repeat(20_000) + "{\"by\":{\"id\":\"b\"},\"vip\":1.10}\n";
    String join = "join - @users.jsonl --on by.id=u.id --select vip";
    Cli.Result result = cli.pipe(events, join);
    assertThat(result.ok()).isEqualTo("{\"by\":{\"id\":\"b\"},\"vip\":1.10,\"users_vip\":true}\n");
    assertThat(result.err()).contains("--ignore-case: 'A' is 'a'");
    assertThat(cli.pipe(events, join + " --output-format csv").ok())
        .isEqualTo("by,vip,users_vip\n\"{\"\"id\"\":\"\"b\"\"}\",1.10,true\n");
  }

  @Test
  void readingOptionsReachTheStreamAlone() {
    byte[] events = "title\n7;\"\u00e9\n".getBytes(Charset.forName("windows-1252"));
    String options =
        " --format csv --encoding windows-1252 --delimiter ; --skip-lines 1 --no-header --no-quotes";
    assertThat(cli.pipe(events, "join - @products.csv --on c1=id --select name" + options).ok())
        .isEqualTo("c1,c2,name\n7,\"\"\"\u00e9\",Kettle\n");
  }

  @Test
  void formulasAreEscapedOnRequest() {
    assertThat(
            cli.pipe("id,v\n7,=A1\n", "join - @products.csv --on id --type semi --escape-formulas")
                .ok())
        .isEqualTo("id,v\n7,'=A1\n");
  }

  @Test
  @Timeout(20)
  void loneEventOnASlowPipeComesOutAtOnce() throws Exception {
    Pipe in = Pipe.open();
    Pipe out = Pipe.open();
    List<String> args =
        cli.args("join - @products.csv --on id --select price --io read --strategy hybrid");
    CompletableFuture<Integer> status =
        CompletableFuture.supplyAsync(
            () ->
                Weir.run(
                    args,
                    Channels.newInputStream(in.source()),
                    Channels.newOutputStream(out.sink()),
                    OutputStream.nullOutputStream()));
    try (BufferedReader results = new BufferedReader(Channels.newReader(out.source(), UTF_8))) {
      in.sink().write(UTF_8.encode("id\n7\n"));
      assertThat(results.readLine()).isEqualTo("id,price");
      assertThat(results.readLine()).isEqualTo("7,0420");
      in.sink().write(UTF_8.encode("2\n"));
      assertThat(results.readLine()).isEqualTo("2,1.10");
      in.sink().close();
      assertThat(status.get()).isZero();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "abc | ABC | with --ignore-case",
        "'abc ' | abc | with --trim",
        "' Abc' | abc | with --trim and --ignore-case",
        "7 | 007 | with an int key",
        "caf\u00e9 | cafe\u0301 | in another Unicode form"
      })
  void nearMissGetsAHint(String event, String row, String advice) throws IOException {
    cli.write("t.csv", "k,v\n" + row + ",1\n");
    String events = "k,n\n" + event + ",1\nother,2\n,3\n";
    assertThat(cli.pipe(events, "join - @t.csv --on k").err())
        .contains("hint: 1 of 2 unmatched keys tested would match " + advice);
    cli.run("load @t.csv @t --key k").ok();
    assertThat(cli.pipe(events, "join - @t --on k").err()).contains(advice);
    assertThat(cli.pipe(events, "join - @t --on k --quiet").err()).isEmpty();
    assertThat(cli.pipe("k\nother\n", "join - @t --on k").err()).doesNotContain("hint");
  }
}
