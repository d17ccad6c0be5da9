package rlgateway.engine.local;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import rlgateway.engine.Cancellable;
import rlgateway.engine.Claim;
import rlgateway.engine.Clock;
import rlgateway.engine.Measurement;
import rlgateway.engine.Micros;
import rlgateway.engine.OpenSample;
import rlgateway.engine.Standing;
import rlgateway.engine.WaitingTimes;
import rlgateway.rules.Tracker;

/**
 * One tracker's samples and waiting requests, and the probe schedules of its closed guards. Settings come with each
 * call, so a reload keeps the samples. Its lock may be taken under a shard's, and nothing is locked under it.
 */
final class TrackerState {
    private static final long LONGEST_PROBE_GAP = TimeUnit.SECONDS.toMicros(1);

    private final Clock clock;
    private final Samples samples = new Samples();
    private final WaitingTimes waiting = new WaitingTimes();

    /** At most one for each threshold that a configuration has named. */
    private final Map<Gate, Closure> closed = new HashMap<>();

    private record Gate(String rule, long thresholdMillis, boolean shadow) {}

    /** @param probe if the request passes as a probe, gives the probe back */
    record Passage(Standing standing, @Nullable Cancellable probe) {}

    TrackerState(Clock clock) {
        this.clock = clock;
    }

    /** @param mayProbe false if the request is denied anyway, and must leave the probe to another */
    synchronized Passage pass(Claim.Guard guard, boolean mayProbe, long now) {
        long latency = latency(guard.tracker(), guard.thresholdMillis(), now);
        Standing passes = new Standing(guard, false, 0, 0, 0, latency);
        if (latency < guard.thresholdMillis()) {
            if (!closed.isEmpty()) {
                closed.remove(gate(guard));
            }
            return new Passage(passes, null);
        }
        Closure closure = closed.computeIfAbsent(gate(guard), gate -> new Closure(gate.thresholdMillis, now));
        if (now < closure.nextProbe) {
            return new Passage(
                    new Standing(guard, true, 0, 0, Micros.toMillis(closure.nextProbe - now), latency), null);
        }
        return new Passage(passes, mayProbe ? closure.takeProbe(now) : null);
    }

    /** The latency as a guard sees it: requests that are overdue by its threshold stand for the newest samples. */
    synchronized long latency(Tracker tracker, long thresholdMillis, long now) {
        int overdue = Math.min(tracker.maxSamples(), waiting.countUpTo(now - Micros.ofMillis(thresholdMillis)));
        return latencyWith(tracker, overdue, thresholdMillis, now);
    }

    synchronized Statistics.TrackerReading read(Tracker tracker, long now) {
        return new Statistics.TrackerReading(
                latencyWith(tracker, 0, 0, now), live(tracker, tracker.maxSamples(), now), waiting.size());
    }

    private long latencyWith(Tracker tracker, int overdue, long overdueMillis, long now) {
        int live = live(tracker, tracker.maxSamples() - overdue, now);
        if (live + overdue < Math.max(1, Math.min(tracker.minSamples(), tracker.maxSamples()))) {
            return 0;
        }
        return live == 0 ? overdueMillis : samples.lowestOf(live);
    }

    private int live(Tracker tracker, int most, long now) {
        return samples.countAfter(now - Micros.ofMillis(tracker.ttl().toMillis()), most);
    }

    private static Gate gate(Claim.Guard guard) {
        return new Gate(guard.rule(), guard.thresholdMillis(), guard.shadow());
    }

    Measurement measure(Tracker tracker) {
        return new Sample(tracker.maxSamples());
    }

    private final class Closure {
        private final long threshold;
        private final long since;
        private long nextProbe;

        Closure(long thresholdMillis, long now) {
            threshold = Micros.ofMillis(thresholdMillis);
            since = now;
            nextProbe = now + gap(now);
        }

        /** A short stall is probed often, so that it ends soon; a long outage is left nearly alone. */
        private long gap(long now) {
            return Math.min(Math.max((now - since) / 4, threshold), LONGEST_PROBE_GAP);
        }

        Cancellable takeProbe(long now) {
            long due = nextProbe;
            long next = now + gap(now);
            nextProbe = next;
            return () -> {
                synchronized (TrackerState.this) {
                    if (nextProbe == next) {
                        nextProbe = due;
                    }
                }
            };
        }
    }

    private final class Sample extends OpenSample {
        private final int keep;

        Sample(int keep) {
            super(clock);
            this.keep = keep;
        }

        @Override
        protected void startWaiting(long since) {
            synchronized (TrackerState.this) {
                waiting.add(since);
            }
        }

        @Override
        protected void stopWaiting(long since) {
            synchronized (TrackerState.this) {
                waiting.remove(since);
            }
        }

        @Override
        protected void sample(long latencyMillis) {
            synchronized (TrackerState.this) {
                discard();
                // The clock is read under the lock, so that samples stay in the order of their times.
                samples.add(latencyMillis, Micros.now(clock), keep);
            }
        }
    }
}
