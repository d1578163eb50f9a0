package dev.weir.bench.flink;

/** The jobs that are measured. */
enum Contender {
  UNORDERED("operator, unordered", true),
  CHECKPOINTED("operator, unordered, a checkpoint in each interval", true),
  ORDERED("operator, input order", true),
  SHARDED("operator, unordered, 2 shards on 2 tasks", true),
  SQL_DEFAULT("SQL, Flink's defaults", true),
  SQL_WIDE("SQL, unordered, capacity 100,000", true),
  ROCKSDB_TASKS("RocksDB get in 32 tasks", true),
  ROCKSDB_ASYNC("RocksDB get by async I/O, 32 threads", true),
  RESIDENT("operator", false),
  RESIDENT_ROCKSDB("RocksDB get, plain table", false);

  final String title;
  final boolean outOfCore;

  Contender(String title, boolean outOfCore) {
    this.title = title;
    this.outOfCore = outOfCore;
  }

  boolean isPeer() {
    return this == ROCKSDB_TASKS || this == ROCKSDB_ASYNC || this == RESIDENT_ROCKSDB;
  }
}
