package dev.weir.bench.headline;

import dev.weir.IoMode;
import dev.weir.bench.headline.PeerOptions.Layout;
import dev.weir.bench.headline.PeerOptions.RocksCache;
import dev.weir.bench.workload.Cache;
import dev.weir.bench.workload.Dataset;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import org.agrona.CloseHelper;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompactRangeOptions;
import org.rocksdb.CompactRangeOptions.BottommostLevelCompaction;
import org.rocksdb.CompressionType;
import org.rocksdb.DataBlockIndexType;
import org.rocksdb.EnvOptions;
import org.rocksdb.HyperClockCache;
import org.rocksdb.IngestExternalFileOptions;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.PlainTableConfig;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstFileWriter;
import org.rocksdb.VectorMemTableConfig;
import org.rocksdb.WriteOptions;

/**
 * The table in RocksDB at its fastest to read: uncompressed, compacted into one level, and opened
 * read-only. Its indexes stay in memory and count against the budget. A resident table is mapped,
 * and its checksums are not checked.
 */
public final class RocksStore implements Store {
  private static final int BLOOM_BITS = 10;

  private final Deque<AutoCloseable> owned = new ArrayDeque<>();
  private final Settings settings;
  private final RocksDB db;
  private final long spareBytes;

  public RocksStore(Settings settings) throws IOException {
    RocksDB.loadLibrary();
    this.settings = settings;
    PeerOptions peer = settings.peer;
    String path = settings.warmed(files(settings)).toString();
    try {
      long free = settings.memoryBytes() - ((long) peer.caffeineMib << 20);
      try (RocksDB uncached = RocksDB.openReadOnly(own(readable(0)), path)) {
        free -= uncached.getLongProperty("rocksdb.estimate-table-readers-mem");
      }
      if (free < 0) {
        throw new IllegalArgumentException("these settings pass the budget by " + -free + " bytes");
      }
      spareBytes = peer.cache == RocksCache.NONE ? free : 0;
      db = own(RocksDB.openReadOnly(own(readable(free)), path));
    } catch (RocksDBException e) {
      close();
      throw new IOException(e);
    }
  }

  /** Its directory, which is built if it is missing. */
  private static Path files(Settings settings) throws IOException {
    Dataset dataset = settings.dataset();
    Layout layout = settings.peer.layout;
    String suffix = layout.name().toLowerCase(Locale.ROOT) + ".rocksdb";
    return Cache.get(dataset.path(suffix), path -> build(dataset, layout, path));
  }

  private static void build(Dataset dataset, Layout layout, Path path) throws RocksDBException {
    try (BloomFilter bloom = new BloomFilter(BLOOM_BITS);
        Options options =
            options(layout, new BlockBasedTableConfig().setFilterPolicy(bloom))
                .setCreateIfMissing(true)
                .setMemTableConfig(new VectorMemTableConfig())
                .setAllowConcurrentMemtableWrite(false);
        RocksDB db = RocksDB.open(options, path.toString())) {
      if (layout == Layout.PLAIN) {
        writeAndCompact(dataset, db); // RocksDB refuses to ingest a PlainTable.
      } else {
        ingest(dataset, db, options, path + ".sst");
      }
    }
  }

  /** One sorted file in the last level is what a full compaction would leave. */
  private static void ingest(Dataset dataset, RocksDB db, Options options, String file)
      throws RocksDBException {
    try (EnvOptions env = new EnvOptions();
        SstFileWriter writer = new SstFileWriter(env, options);
        IngestExternalFileOptions ingestion = new IngestExternalFileOptions()) {
      writer.open(file);
      forEachRow(dataset, writer::put);
      writer.finish();
      db.ingestExternalFile(List.of(file), ingestion.setMoveFiles(true));
    }
  }

  private static void writeAndCompact(Dataset dataset, RocksDB db) throws RocksDBException {
    try (WriteOptions unlogged = new WriteOptions().setDisableWAL(true);
        CompactRangeOptions all = new CompactRangeOptions()) {
      forEachRow(dataset, (key, value) -> db.put(unlogged, key, value));
      all.setBottommostLevelCompaction(BottommostLevelCompaction.kForceOptimized);
      db.compactRange(db.getDefaultColumnFamily(), null, null, all);
    }
  }

  private interface Rows {
    void put(byte[] key, byte[] value) throws RocksDBException;
  }

  private static void forEachRow(Dataset dataset, Rows rows) throws RocksDBException {
    ByteBuffer key = ByteBuffer.allocate(Long.BYTES);
    byte[] value = new byte[Dataset.VALUE_BYTES];
    for (long row = 0; row < dataset.master().rows(); row++) {
      dataset.value(row, value);
      rows.put(key.putLong(0, dataset.master().key(row)).array(), value);
    }
  }

  private static Options options(Layout layout, BlockBasedTableConfig blocks) {
    Options options = new Options().setCompressionType(CompressionType.NO_COMPRESSION);
    return switch (layout) {
      case POINT ->
          options.setTableFormatConfig(
              blocks
                  .setBlockAlign(true)
                  .setBlockRestartInterval(4)
                  .setDataBlockIndexType(DataBlockIndexType.kDataBlockBinaryAndHash));
      case SCAN -> options.setTableFormatConfig(blocks.setBlockSize(64 << 10));
      case PLAIN ->
          options
              .setAllowMmapReads(true)
              .useFixedLengthPrefixExtractor(Long.BYTES)
              .setTableFormatConfig(
                  new PlainTableConfig().setKeySize(Long.BYTES).setBloomBitsPerKey(0));
    };
  }

  private Options readable(long cacheBytes) {
    PeerOptions peer = settings.peer;
    RocksCache cache = cacheBytes == 0 ? RocksCache.NONE : peer.cache;
    BlockBasedTableConfig blocks =
        new BlockBasedTableConfig().setNoBlockCache(cache != RocksCache.BLOCK);
    if (cache == RocksCache.BLOCK) {
      blocks.setBlockCache(own(new HyperClockCache(cacheBytes, 0, -1, false)));
    }
    if (peer.bloom) {
      blocks.setFilterPolicy(own(new BloomFilter(BLOOM_BITS)));
    }
    Options options =
        options(peer.layout, blocks)
            .setUseDirectReads(settings.io == IoMode.DIRECT)
            .setAllowMmapReads(settings.io == IoMode.AUTO || settings.io == IoMode.MMAP);
    if (cache == RocksCache.ROW) {
      // With no limit on open files, a compacted database takes a short cut past its row cache.
      options.setMaxOpenFiles(1000).setRowCache(own(new LRUCache(cacheBytes)));
    }
    return options;
  }

  /** What its indexes and caches leave of the budget. */
  long spareBytes() {
    return spareBytes;
  }

  @Override
  public Reader reader() {
    return switch (settings.kind) {
      case ROCKSDB_MULTIGET -> RocksReaders.multiGet(db, readOptions(), settings.peer.batch);
      case ROCKSDB_ITERATOR -> scanner();
      default -> RocksReaders.get(db, readOptions());
    };
  }

  /** A reader for keys that rise. */
  Reader scanner() {
    ReadOptions options =
        readOptions().setFillCache(false).setReadaheadSize(settings.peer.readaheadKib * 1024L);
    return RocksReaders.scanner(own(db.newIterator(options)), settings.dataset().master());
  }

  private ReadOptions readOptions() {
    return own(new ReadOptions())
        .setVerifyChecksums(settings.io == IoMode.DIRECT)
        .setAsyncIo(settings.peer.asyncIo);
  }

  private <T extends AutoCloseable> T own(T resource) {
    owned.push(resource);
    return resource;
  }

  @Override
  public void close() {
    CloseHelper.closeAll(owned);
  }
}
