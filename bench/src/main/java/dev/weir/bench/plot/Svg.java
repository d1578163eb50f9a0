package dev.weir.bench.plot;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** A self-contained picture with a title, as it is being drawn. */
final class Svg {
  static final int CHARACTER_WIDTH = 8;

  /** Okabe and Ito's palette, which colour-blind readers can tell apart. */
  private static final List<String> COLOURS =
      List.of("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000");

  private final StringBuilder svg = new StringBuilder();

  /** It is widened if the title, which begins at {@code titleX}, needs that. */
  Svg(int leastWidth, int height, int titleX, String title) {
    int width = Math.max(leastWidth, titleX + (CHARACTER_WIDTH + 1) * title.length());
    put(
        "<svg xmlns='http://www.w3.org/2000/svg' width='%1$d' height='%2$d' viewBox='0 0 %1$d %2$d'"
            + " font-family='sans-serif' font-size='13' role='img'>",
        width, height);
    put("<title>%s</title>", escape(title));
    put("<rect width='%d' height='%d' fill='white'/>", width, height);
    text(titleX, 26, "font-size='15' font-weight='bold'", title);
  }

  static String colour(int index) {
    return COLOURS.get(index % COLOURS.size());
  }

  /** Writes a picture, and makes its directory if need be. */
  static void write(Path file, String picture) throws IOException {
    Files.createDirectories(file.toAbsolutePath().getParent());
    Files.writeString(file, picture);
  }

  void text(double x, double y, String attributes, String text) {
    put("<text x='%.1f' y='%.1f' %s>%s</text>", x, y, attributes, escape(text));
  }

  @SuppressWarnings("AnnotateFormatMethod") // Error Prone's annotations are not a dependency.
  void put(String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values)).append('\n');
  }

  String finish() {
    return svg + "</svg>\n";
  }

  /** XML has no way to write most control characters, so they become spaces. */
  private static String escape(String text) {
    return text.replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replaceAll("\\p{Cntrl}", " ");
  }
}
