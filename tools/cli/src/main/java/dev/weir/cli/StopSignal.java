package dev.weir.cli;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Until it is closed, the first TERM signal or Ctrl-C asks the work to stop, so that the command
 * ends as usual. A second one ends the JVM.
 */
final class StopSignal implements AutoCloseable {
  private static final List<String> SIGNALS = List.of("TERM", "INT");

  private final Map<String, Object> before = new HashMap<>();

  StopSignal(Runnable stop) {
    Runnable once =
        () -> {
          close();
          stop.run();
        };
    install(once);
  }

  // By reflection, since javac's warning about sun.misc cannot be suppressed. A shutdown hook would
  // not do: it runs beside the hooks that remove our files, and cannot choose the exit status.
  private synchronized void install(Runnable action) {
    try {
      MethodHandle run =
          MethodHandles.publicLookup()
              .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
              .bindTo(action);
      Object handler =
          MethodHandleProxies.asInterfaceInstance(
              Class.forName("sun.misc.SignalHandler"),
              MethodHandles.dropArguments(run, 0, Object.class));
      for (String signal : SIGNALS) {
        before.put(signal, handle(signal, handler));
      }
    } catch (ReflectiveOperationException unavailable) {
      // As under -Xrs. A signal is then a crash, which loses nothing either.
    }
  }

  private static Object handle(String name, Object handler) throws ReflectiveOperationException {
    Class<?> signal = Class.forName("sun.misc.Signal");
    return signal
        .getMethod("handle", signal, Class.forName("sun.misc.SignalHandler"))
        .invoke(null, signal.getConstructor(String.class).newInstance(name), handler);
  }

  @Override
  public synchronized void close() {
    try {
      for (Map.Entry<String, Object> each : before.entrySet()) {
        handle(each.getKey(), each.getValue());
      }
      before.clear();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
