package dev.weir.bench.plot;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Groups of labelled bars on one linear scale, as an SVG file. For one thread. */
public final class BarPlot {
  private static final int MARGIN = 16;
  private static final int TOP = 40;
  private static final int ROW = 22;
  private static final int LONGEST_BAR = 420;

  private record Bar(String name, double value) {}

  private final String title;
  private final Map<String, List<Bar>> groups = new LinkedHashMap<>();

  public BarPlot(String title) {
    this.title = title;
  }

  /** Bars of one name have one colour. */
  public BarPlot add(String group, String name, double value) {
    if (!Double.isFinite(value) || value <= 0) {
      throw new IllegalArgumentException("cannot plot " + value + " for " + name);
    }
    groups.computeIfAbsent(group, unused -> new ArrayList<>()).add(new Bar(name, value));
    return this;
  }

  /** Writes the file, and makes its directory if need be. */
  public void write(Path file) throws IOException {
    List<Bar> bars = groups.values().stream().flatMap(List::stream).toList();
    List<String> names = bars.stream().map(Bar::name).distinct().toList();
    double most = bars.stream().mapToDouble(Bar::value).max().orElseThrow();
    int longestName = names.stream().mapToInt(String::length).max().orElseThrow();
    int left = MARGIN + Svg.CHARACTER_WIDTH * longestName;
    int height = TOP + ROW * (bars.size() + groups.size()) + MARGIN;
    Svg svg = new Svg(left + LONGEST_BAR + 5 * MARGIN, height, MARGIN, title);
    int y = TOP;
    for (Map.Entry<String, List<Bar>> group : groups.entrySet()) {
      y += ROW;
      svg.text(MARGIN, y - 4, "font-weight='bold'", group.getKey());
      for (Bar bar : group.getValue()) {
        y += ROW;
        double length = LONGEST_BAR * bar.value / most;
        svg.text(left - 8, y - 6, "text-anchor='end'", bar.name);
        svg.put(
            "<rect x='%d' y='%d' width='%.1f' height='16' fill='%s'/>",
            left, y - 19, length, Svg.colour(names.indexOf(bar.name)));
        double rounded = BigDecimal.valueOf(bar.value).round(new MathContext(3)).doubleValue();
        svg.text(left + length + 6, y - 6, "text-anchor='start'", Axis.label(rounded));
      }
    }
    Svg.write(file, svg.finish());
  }
}
