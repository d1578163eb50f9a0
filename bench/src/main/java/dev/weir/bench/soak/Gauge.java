package dev.weir.bench.soak;

import java.io.File;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;

/** What a process could leak. Only Linux tells all of it. */
enum Gauge {
  HEAP("heap after GC, KiB", 1 << 10),
  DIRECT("direct memory, KiB", 4 << 10),
  /** Without mapped files, whose pages the kernel may take back at any time. */
  RESIDENT("resident set, KiB", 24 << 10),
  MAPPINGS("mappings of the table", 2),
  FILES("open files", 3),
  THREADS("threads", 3),
  DISK("disk use, KiB", 8 << 10);

  private static final Path SELF = Path.of("/proc/self");

  final String label;

  /** A rise of up to this much is a log, a merge or the compiler at another point of its work. */
  final long slack;

  Gauge(String label, long slack) {
    this.label = label;
    this.slack = slack;
  }

  /** Every gauge of this process, by ordinal. */
  static long[] sample(Path table) throws IOException {
    System.gc();
    long[] sample = new long[values().length];
    int at = 0;
    for (Gauge gauge : values()) {
      sample[at++] = gauge.read(table);
    }
    return sample;
  }

  private long read(Path table) throws IOException {
    return switch (this) {
      case HEAP -> ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >> 10;
      case DIRECT ->
          ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
              .filter(pool -> pool.getName().equals("direct"))
              .mapToLong(pool -> pool.getMemoryUsed() >> 10)
              .sum();
      case RESIDENT ->
          Long.parseLong(
              lines("status", "RssAnon:").findFirst().orElseThrow().replaceAll("\\D", ""));
      case MAPPINGS -> lines("maps", table.toRealPath().toString()).count();
      case FILES -> list(SELF.resolve("fd")).count();
      case THREADS -> ManagementFactory.getThreadMXBean().getThreadCount();
      // A file that a merge has just deleted has the length 0.
      case DISK -> list(table).mapToLong(File::length).sum() >> 10;
    };
  }

  private static Stream<String> lines(String file, String containing) throws IOException {
    return Files.readAllLines(SELF.resolve(file)).stream()
        .filter(line -> line.contains(containing));
  }

  static Stream<File> list(Path directory) throws IOException {
    File[] files = directory.toFile().listFiles();
    if (files == null) {
      throw new IOException("cannot list " + directory);
    }
    return Arrays.stream(files);
  }
}
