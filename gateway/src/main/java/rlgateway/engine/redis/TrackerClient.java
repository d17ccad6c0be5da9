package rlgateway.engine.redis;

import io.vertx.core.Vertx;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import rlgateway.engine.Claim;
import rlgateway.engine.Clock;
import rlgateway.engine.Measurement;
import rlgateway.engine.Micros;
import rlgateway.engine.OpenSample;
import rlgateway.engine.WaitingTimes;
import rlgateway.engine.redis.Script.Instruction;
import rlgateway.rules.Tracker;

/**
 * One worker's side of one tracker. It reports samples, and tells the store how many of its requests are overdue, so
 * that every gateway's guards see a hang of which no sample has come yet.
 */
final class TrackerClient {
    /** Other workers hear of an overdue request within a quarter of the threshold, held between these. */
    private static final long FASTEST_TICK_MILLIS = 10;

    private static final long SLOWEST_TICK_MILLIS = 250;
    /** The script believes a count for three times this long. */
    private static final long REPEAT_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Vertx vertx;
    private final Outbox outbox;
    private final Clock clock;
    private final StoreKey key;
    private final Set<Long> thresholds;
    private final WaitingTimes waiting = new WaitingTimes();
    /** By threshold, the counts above zero that the store has. */
    private final Map<Long, Told> told = new HashMap<>();

    private Tracker settings;
    private boolean ticking;
    private boolean closed;

    private record Told(int overdue, long atNanos) {}

    /** @param thresholds those that any worker's guards have put to this tracker; the configuration bounds them */
    TrackerClient(Vertx vertx, Outbox outbox, Clock clock, StoreKey key, Tracker settings, Set<Long> thresholds) {
        this.vertx = vertx;
        this.outbox = outbox;
        this.clock = clock;
        this.key = key;
        this.settings = settings;
        this.thresholds = thresholds;
    }

    Hold hold(Claim.Guard claim, long id) {
        if (!thresholds.contains(claim.thresholdMillis())) {
            thresholds.add(claim.thresholdMillis());
        }
        return new GuardHold(claim, key, id, overdue(claim.thresholdMillis()), outbox);
    }

    Measurement measure(Tracker tracker) {
        settings = tracker;
        return new Sample(tracker);
    }

    void close() {
        closed = true;
    }

    /** An instruction whose last three numbers are the tracker's settings. */
    static Call withSettings(Call call, Instruction instruction, StoreKey key, long first, Tracker tracker) {
        int least = Math.min(tracker.minSamples(), tracker.maxSamples());
        return call.instruction(instruction, key, first, ttl(tracker), tracker.maxSamples(), least);
    }

    static long ttl(Tracker tracker) {
        return Micros.ofMillis(tracker.ttl().toMillis());
    }

    private int overdue(long thresholdMillis) {
        return waiting.countUpTo(Micros.now(clock) - Micros.ofMillis(thresholdMillis));
    }

    private void keepTicking() {
        if (!ticking && !closed && (waiting.size() > 0 || !told.isEmpty())) {
            ticking = true;
            long lowest = thresholds.stream().min(Long::compare).orElse(Long.MAX_VALUE);
            vertx.setTimer(Math.min(Math.max(lowest / 4, FASTEST_TICK_MILLIS), SLOWEST_TICK_MILLIS), id -> {
                ticking = false;
                if (!closed) {
                    thresholds.forEach(this::tell);
                    keepTicking();
                }
            });
        }
    }

    private void tell(long threshold) {
        int overdue = Math.min(overdue(threshold), settings.maxSamples());
        long now = System.nanoTime();
        Told last = told.get(threshold);
        if (last == null ? overdue == 0 : last.overdue == overdue && now - last.atNanos < REPEAT_NANOS) {
            return;
        }
        told.compute(threshold, (same, old) -> overdue == 0 ? null : new Told(overdue, now));
        outbox.add(
                key.lane(), call -> call.instruction(Instruction.OVERDUE, key, ttl(settings), threshold, overdue, 0));
    }

    private final class Sample extends OpenSample {
        private final Tracker tracker;

        Sample(Tracker tracker) {
            super(clock);
            this.tracker = tracker;
        }

        @Override
        protected void startWaiting(long since) {
            waiting.add(since);
            keepTicking();
        }

        @Override
        protected void stopWaiting(long since) {
            waiting.remove(since);
        }

        @Override
        protected void sample(long latencyMillis) {
            discard();
            outbox.add(key.lane(), call -> withSettings(call, Instruction.REPORT, key, latencyMillis, tracker));
        }
    }
}
