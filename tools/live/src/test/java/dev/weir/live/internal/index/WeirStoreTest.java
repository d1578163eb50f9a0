package dev.weir.live.internal.index;

import dev.weir.live.internal.query.Shape;
import java.util.List;
import org.agrona.IoUtil;

class WeirStoreTest extends IndexStoreContract {
  @Override
  IndexStore store(List<Shape> shapes) {
    return new WeirStore(directory.resolve(name), shapes);
  }

  @Override
  void lose() {
    IoUtil.delete(directory.resolve(name).toFile(), false);
  }

  @Override
  String kind() {
    return "weir";
  }
}
