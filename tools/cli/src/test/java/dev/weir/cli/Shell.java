package dev.weir.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/**
 * Runs bash scripts in which {@code $0} is a launcher, on the tests' own JDK. The files err, tmp
 * and cache in the directory of {@code cli} take stderr, temporary files and the user's cache.
 */
record Shell(Path launcher, Cli cli) {
  Process start(Path directory, String script) throws IOException {
    ProcessBuilder process =
        new ProcessBuilder("bash", "-o", "pipefail", "-c", script, launcher.toString());
    Map<String, String> environment = process.environment();
    environment.keySet().removeIf(name -> name.contains("JAVA_") || name.startsWith("LC_"));
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    environment.put("TMPDIR", cli.path("tmp").toString());
    environment.put("XDG_CACHE_HOME", cli.path("cache").toString());
    environment.put("LANG", "C");
    return process.directory(directory.toFile()).redirectError(cli.path("err").toFile()).start();
  }

  Cli.Result run(Path directory, String script) throws IOException, InterruptedException {
    Process process = start(directory, script);
    String out = new String(process.getInputStream().readAllBytes(), UTF_8);
    return new Cli.Result(process.waitFor(), out, cli.read("err"));
  }
}
