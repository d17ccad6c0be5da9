package rlgateway.client;

import java.time.Duration;

/** How long some work took. Report only work that really ran: one false low sample holds a guard open. */
public record Sample(Tracker tracker, Duration latency) {
    public Sample {
        if (latency.isNegative()) {
            throw new IllegalArgumentException("a latency cannot be negative");
        }
    }

    /** At least 1, because a latency of 0 is how a server says that it has too few samples. */
    long millis() {
        return Math.max(1, Math.min(latency.toMillis(), KeyLimits.MAX_FIELD));
    }
}
