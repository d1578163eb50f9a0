package dev.weir.engine.internal.read;

import dev.weir.IoMode;
import dev.weir.engine.internal.format.SegmentInfo;
import dev.weir.engine.internal.format.Separators;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * Open segments in key order, under one B+-tree: a table's base, or one of its deltas. Immutable
 * and safe for any thread. Trees share the segments that they have in common.
 *
 * <p>Partitions are numbered from 0 across all segments. Together they cover every possible key.
 */
public sealed class Tree implements Layer permits Snapshot {
  private final List<Segment> segments;
  private final List<SegmentInfo> infos;
  private final Separators separators;
  private final int[] firstPartitions;
  private final Sizes sizes;

  /** Borrows segments that the caller holds. */
  public Tree(List<Segment> segments) {
    this.segments = List.copyOf(segments);
    infos = segments.stream().map(Segment::info).toList();
    separators = new Separators(segments.size(), 0);
    firstPartitions = new int[segments.size() + 1];
    for (int i = 0; i < infos.size(); i++) {
      SegmentInfo info = infos.get(i);
      separators.add(info.separator(), 0, info.separator().capacity());
      firstPartitions[i + 1] = firstPartitions[i] + info.partitions();
    }
    separators.seal();
    sizes = Sizes.of(infos);
  }

  Tree(Tree same) {
    segments = same.segments;
    infos = same.infos;
    separators = same.separators;
    firstPartitions = same.firstPartitions;
    sizes = same.sizes;
  }

  /**
   * A tree that the caller must {@link #release}.
   *
   * @param held trees of this table that the caller holds, whose segments need no second opening
   */
  public static Tree open(
      Path directory, UUID tableId, List<SegmentInfo> infos, IoMode mode, List<Tree> held)
      throws IOException {
    Map<SegmentInfo, Segment> open = new HashMap<>();
    for (Tree tree : held) {
      if (tree.infos.equals(infos)) {
        tree.segments.forEach(Segment::retain);
        return tree;
      }
      tree.segments.forEach(segment -> open.put(segment.info(), segment));
    }
    List<Segment> segments = new ArrayList<>();
    try {
      for (SegmentInfo info : infos) {
        Segment shared = open.get(info);
        segments.add(
            shared != null ? shared.retain() : Segment.open(directory, tableId, info, mode));
      }
    } catch (IOException | RuntimeException e) {
      segments.forEach(Segment::release);
      throw e;
    }
    return new Tree(segments);
  }

  /** Ends the hold that {@link #open} gave. */
  public static void release(Tree tree) {
    tree.segments.forEach(Segment::release);
  }

  @Override
  public final Entries scan(long indexBytes) {
    return new Scan(new Index(this, indexBytes));
  }

  @Override
  public final long rows() {
    return sizes.rows();
  }

  public final Sizes sizes() {
    return sizes;
  }

  public final List<Segment> segments() {
    return segments;
  }

  public final List<SegmentInfo> infos() {
    return infos;
  }

  /** The top of the B+-tree: one for each segment. */
  public final Separators separators() {
    return separators;
  }

  /** Whether its files are mapped. It has at least one. */
  public final boolean isMapped() {
    return segments().get(0).source().mapping() != null;
  }

  public final int partitions() {
    return firstPartitions[segments.size()];
  }

  public final int firstPartition(int segment) {
    return firstPartitions[segment];
  }

  public final int segmentOf(int partition) {
    int found = Arrays.binarySearch(firstPartitions, partition);
    return found >= 0 ? found : -found - 2;
  }
}
