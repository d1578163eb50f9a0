package dev.weir.live.internal.index;

class ScanClientTest extends IndexClientContract {
  @Override
  IndexClient open() {
    return new ScanClient(table.model());
  }

  @Override
  void catchUp() {}

  @Override
  String kind() {
    return "scan";
  }
}
