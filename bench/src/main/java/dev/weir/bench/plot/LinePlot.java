package dev.weir.bench.plot;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/**
 * A line plot as a self-contained SVG file. For one thread.
 *
 * <pre>{@code
 * new LinePlot("Throughput", "Memory, MB", "Events a second")
 *     .logY()
 *     .add("hybrid", 50, 4.1e6)
 *     .add("hybrid", 100, 6.3e6)
 *     .write(Path.of("throughput.svg"));
 * }</pre>
 */
public final class LinePlot {
  private static final int LEFT = 72;
  private static final int TOP = 44;
  private static final int RIGHT = 552;
  private static final int BOTTOM = 344;
  private static final int LEGEND_TEXT = RIGHT + 50;
  private static final int LINE_HEIGHT = 20;
  private static final int MAX_MARKED_POINTS = 16;

  private static final List<String> DASHES = List.of("none", "7 3", "2 3", "9 3 2 3");

  private record Point(double x, double y) {}

  private final String title;
  private final String xLabel;
  private final String yLabel;
  private final Map<String, List<Point>> series = new LinkedHashMap<>();
  private boolean logX;
  private boolean logY;

  public LinePlot(String title, String xLabel, String yLabel) {
    this.title = title;
    this.xLabel = xLabel;
    this.yLabel = yLabel;
  }

  public LinePlot logX() {
    logX = true;
    return this;
  }

  public LinePlot logY() {
    logY = true;
    return this;
  }

  /** Extends the named line by one point. The legend lists lines in the order of their first. */
  public LinePlot add(String name, double x, double y) {
    if (!Double.isFinite(x) || !Double.isFinite(y)) {
      throw new IllegalArgumentException("cannot plot (" + x + ", " + y + ") for " + name);
    }
    series.computeIfAbsent(name, unused -> new ArrayList<>()).add(new Point(x, y));
    return this;
  }

  /** Writes the file, and makes its directory if need be. */
  public void write(Path file) throws IOException {
    Svg.write(file, toSvg());
  }

  public String toSvg() {
    if (series.isEmpty()) {
      throw new IllegalStateException("the plot '" + title + "' has no points");
    }
    Axis x = axis(Point::x, logX);
    Axis y = axis(Point::y, logY);
    int longestName = series.keySet().stream().mapToInt(String::length).max().orElseThrow();
    int width = LEGEND_TEXT + Svg.CHARACTER_WIDTH * (longestName + 1);
    int height = Math.max(BOTTOM + 52, TOP + LINE_HEIGHT * (series.size() + 1));
    Svg svg = new Svg(width, height, LEFT, title);
    drawAxes(svg, x, y);
    int index = 0;
    for (Map.Entry<String, List<Point>> line : series.entrySet()) {
      drawLine(svg, index++, line.getKey(), line.getValue(), x, y);
    }
    return svg.finish();
  }

  private Axis axis(ToDoubleFunction<Point> value, boolean logarithmic) {
    return Axis.covering(
        series.values().stream().flatMap(List::stream).mapToDouble(value).summaryStatistics(),
        logarithmic);
  }

  private void drawAxes(Svg svg, Axis x, Axis y) {
    for (double tick : x.ticks()) {
      svg.put("<path d='M%.1f %dV%d' stroke='#ddd'/>", across(x, tick), TOP, BOTTOM);
      svg.text(across(x, tick), BOTTOM + 18, "text-anchor='middle'", Axis.label(tick));
    }
    for (double tick : y.ticks()) {
      svg.put("<path d='M%d %.1fH%d' stroke='#ddd'/>", LEFT, down(y, tick), RIGHT);
      svg.text(LEFT - 8, down(y, tick) + 4, "text-anchor='end'", Axis.label(tick));
    }
    svg.put("<path d='M%d %dV%dH%d' stroke='#444' fill='none'/>", LEFT, TOP, BOTTOM, RIGHT);
    svg.text((LEFT + RIGHT) / 2.0, BOTTOM + 40, "text-anchor='middle'", xLabel);
    svg.text(-(TOP + BOTTOM) / 2.0, 20, "text-anchor='middle' transform='rotate(-90)'", yLabel);
  }

  private static void drawLine(
      Svg svg, int index, String name, List<Point> points, Axis x, Axis y) {
    String colour = Svg.colour(index);
    StringBuilder path = new StringBuilder();
    for (Point point : points) {
      double left = across(x, point.x);
      double top = down(y, point.y);
      path.append(String.format(Locale.ROOT, "%s%.1f %.1f", path.isEmpty() ? "M" : "L", left, top));
      if (points.size() <= MAX_MARKED_POINTS) {
        svg.put("<circle cx='%.1f' cy='%.1f' r='3' fill='%s'/>", left, top, colour);
      }
    }
    int legendY = TOP + 8 + LINE_HEIGHT * index;
    svg.put(
        "<path d='%sM%d %dh28' fill='none' stroke='%s' stroke-width='2' stroke-dasharray='%s'/>",
        path, LEGEND_TEXT - 34, legendY, colour, DASHES.get(index % DASHES.size()));
    svg.text(LEGEND_TEXT, legendY + 4, "text-anchor='start'", name);
  }

  private static double across(Axis axis, double value) {
    return LEFT + axis.fraction(value) * (RIGHT - LEFT);
  }

  private static double down(Axis axis, double value) {
    return BOTTOM - axis.fraction(value) * (BOTTOM - TOP);
  }
}
