package dev.weir.cli;

import static java.util.Objects.requireNonNull;

import dev.weir.Row;
import dev.weir.formats.internal.RecordReader;
import dev.weir.formats.internal.UnknownColumnException;
import dev.weir.join.lookup.LookupChain;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a topic's events, for each step. Fields that the sample lacks show only as messages
 * come; until a key's have appeared, no event has that key.
 */
final class TopicKeys {
  private final JoinSteps steps;
  private final Console console;
  private final @Nullable StepKeys[] keys;
  private final List<Consumer<Row>> laterChecks = new ArrayList<>();
  private boolean told;

  TopicKeys(JoinSteps steps, RecordReader sample, Console console) throws IOException {
    this.steps = steps;
    this.console = console;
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
      laterChecks.add(steps.keys(step, header).asCheck());
    }
  }

  /** Call it whenever the messages have more fields. */
  void expect(RecordReader header) throws IOException {
    for (int step = 0; step < keys.length; step++) {
      try {
        if (keys[step] == null) {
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

  /** The first step checks the event's part of every key, so that a bad one is refused whole. */
  LookupChain.Keys of(int step) {
    return (rows, to) -> {
      for (int i = 0; step == 0 && i < laterChecks.size(); i++) {
        laterChecks.get(i).accept(requireNonNull(rows[0]));
      }
      StepKeys known = keys[step];
      if (known != null) {
        known.read(rows, to);
      }
    };
  }
}
