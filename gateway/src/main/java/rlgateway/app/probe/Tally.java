package rlgateway.app.probe;

import java.util.EnumMap;
import java.util.Map;
import rlgateway.engine.EngineError;
import rlgateway.engine.Verdict;

/** How calls ended, and how long the decided ones took, to within 1% in fixed memory. For one thread. */
final class Tally {
    private static final double STEPS_PER_E = 100;

    /** By the logarithm of the nanoseconds; the last slot is beyond a day. */
    private final long[] durations = new long[3300];

    private final Map<EngineError, Long> errors = new EnumMap<>(EngineError.class);
    private long allowed;
    private long denied;

    void add(Verdict verdict, long nanos) {
        if (verdict instanceof Verdict.Undecided undecided) {
            errors.merge(undecided.cause(), 1L, Long::sum);
            return;
        }
        if (verdict instanceof Verdict.Allowed) {
            allowed++;
        } else {
            denied++;
        }
        durations[
                (int) Math.min(
                        durations.length - 1, Math.round(Math.log((double) Math.max(1, nanos)) * STEPS_PER_E))]++;
    }

    void addAll(Tally other) {
        allowed += other.allowed;
        denied += other.denied;
        other.errors.forEach((cause, count) -> errors.merge(cause, count, Long::sum));
        for (int i = 0; i < durations.length; i++) {
            durations[i] += other.durations[i];
        }
    }

    long allowed() {
        return allowed;
    }

    long denied() {
        return denied;
    }

    long decided() {
        return allowed + denied;
    }

    long undecided() {
        return errors.values().stream().mapToLong(Long::longValue).sum();
    }

    Map<EngineError, Long> errors() {
        return errors;
    }

    /** The duration in nanoseconds that this share of the decided calls did not exceed. */
    long percentile(double share) {
        long wanted = Math.max(1, (long) Math.ceil(share * decided()));
        int slot = 0;
        for (long seen = durations[0]; seen < wanted && slot < durations.length - 1; seen += durations[slot]) {
            slot++;
        }
        return Math.round(Math.exp(slot / STEPS_PER_E));
    }
}
