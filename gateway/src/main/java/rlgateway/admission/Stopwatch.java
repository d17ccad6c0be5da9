package rlgateway.admission;

import java.util.ArrayList;
import java.util.List;
import rlgateway.engine.Clock;
import rlgateway.engine.Measurement;
import rlgateway.rules.Tracker;

/** Times one request's wait for the upstream, less any wait for the client, and ends each sample at its own point. */
final class Stopwatch {
    private static final long NANOS_PER_MILLI = 1_000_000;

    private record Sample(Tracker.Measure endsAt, Measurement measurement) {}

    private final Clock clock;
    private final List<Sample> open = new ArrayList<>(2);
    private boolean running;
    private long runningSince;
    private long earlierNanos;

    Stopwatch(Clock clock) {
        this.clock = clock;
    }

    void add(Tracker.Measure endsAt, Measurement measurement) {
        open.add(new Sample(endsAt, measurement));
    }

    void run(boolean run) {
        if (run == running) {
            return;
        }
        running = run;
        long now = clock.nanos();
        if (run) {
            runningSince = now;
        } else {
            earlierNanos += now - runningSince;
        }
        for (Sample sample : open) {
            if (run) {
                sample.measurement().waiting(earlierNanos);
            } else {
                sample.measurement().paused();
            }
        }
    }

    long elapsedNanos() {
        return earlierNanos + (running ? clock.nanos() - runningSince : 0);
    }

    void reached(Tracker.Measure point) {
        for (int at = open.size() - 1; at >= 0; at--) {
            if (open.get(at).endsAt().compareTo(point) <= 0) {
                // Rounded down: 99.5 ms is below a threshold of 100 ms.
                open.remove(at).measurement().report(Math.max(1, elapsedNanos() / NANOS_PER_MILLI));
            }
        }
    }

    void discard() {
        for (Sample sample : open) {
            sample.measurement().discard();
        }
        open.clear();
    }
}
