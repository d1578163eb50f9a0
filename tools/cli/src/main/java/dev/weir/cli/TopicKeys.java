package dev.weir.cli;

import static java.util.Objects.requireNonNull;

import dev.weir.BadKeyException;
import dev.weir.Column;
import dev.weir.KeyBuilder;
import dev.weir.Row;
import dev.weir.formats.internal.RecordReader;
import dev.weir.formats.internal.UnknownColumnException;
import dev.weir.join.lookup.LookupChain;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a topic's events, for each step. Fields that the sample lacks show only as messages
 * come; until a key's have appeared, no event has that key.
 */
final class TopicKeys {
  /** Each result repeats its event, and a transaction must end before it times out. */
  private static final long MAX_REPEATED_BYTES = 256 << 20;

  /** Too short to hold an array that passes that limit. */
  private static final int SMALL_EVENT_BYTES = 16 << 10;

  private final JoinSteps steps;
  private final Console console;
  private final @Nullable StepKeys[] keys;
  private final Map<Integer, Consumer<Row>> laterChecks = new TreeMap<>();
  private int columns;
  private boolean told;

  TopicKeys(JoinSteps steps, RecordReader sample, Console console) throws IOException {
    this.steps = steps;
    this.console = console;
    columns = sample.columns().size();
    keys = new StepKeys[steps.list().size()];
    for (int step = 0; step < keys.length; step++) {
      if (steps.mustShowKey(steps.list().get(step).options())) {
        find(step, sample);
      }
    }
  }

  private void find(int step, RecordReader header) throws IOException {
    keys[step] = steps.keys(step, header);
    if (step > 0) {
      laterChecks.put(step, steps.keys(step, header).asCheck(TopicKeys::limited));
    }
  }

  /** Call it whenever the messages have more fields. */
  void expect(RecordReader header) throws IOException {
    List<Column> added = header.columns().subList(columns, header.columns().size());
    columns += added.size();
    for (int step = 0; step < keys.length; step++) {
      try {
        StepKeys known = keys[step];
        if (known == null || (known.needsOnlyTheEvent() && spellsAKey(added, step))) {
          find(step, header);
        }
      } catch (UnknownColumnException notYet) {
        if (!told) {
          told = true;
          console.notice(notYet.getMessage() + "; messages without it match nothing");
        }
      }
    }
  }

  /** A field with the very name takes over from one that was only spelled almost so. */
  private boolean spellsAKey(List<Column> fields, int step) {
    return steps.list().get(step).key().stream()
        .map(part -> new Column(part.name().replaceFirst("\\..*", "")))
        .anyMatch(fields::contains);
  }

  /** The first step checks the event's part of every key, so that a bad one is refused whole. */
  LookupChain.Keys of(int step) {
    return (rows, to) -> {
      Row event = requireNonNull(rows[0]);
      if (step == 0 && !laterChecks.isEmpty()) {
        laterChecks.values().forEach(check -> check.accept(event));
      }
      StepKeys known = keys[step];
      if (known != null) {
        known.read(rows, limited(event, to));
      }
    };
  }

  private static Supplier<KeyBuilder> limited(Row event, Supplier<KeyBuilder> keys) {
    int eventBytes = event.length();
    if (eventBytes < SMALL_EVENT_BYTES) {
      return keys;
    }
    long[] bytes = {0};
    return () -> {
      bytes[0] += eventBytes;
      if (bytes[0] > MAX_REPEATED_BYTES) {
        throw new BadKeyException(
            "a key's array would repeat the message past the limit of %d MiB"
                .formatted(MAX_REPEATED_BYTES >> 20));
      }
      return keys.get();
    };
  }
}
