package dev.weir.live.internal.hub;

import java.util.concurrent.Executor;

/** A client's connection. As an executor it is the one thread on which the rest may be called. */
public interface Wire extends Executor {
  /** Whether the client has read enough for more to be sent. */
  boolean isWritable();

  /** Sends these as one message, by the next {@link #flush}. */
  void write(byte[] head, byte[] body);

  void flush();

  void close();
}
