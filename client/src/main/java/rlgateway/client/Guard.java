package rlgateway.client;

import java.time.Duration;

/** A condition of a request: the tracker's latency must be below the threshold. */
public record Guard(Tracker tracker, Duration threshold) {
    public Guard {
        Fields.millis("threshold", threshold, KeyLimits.MAX_FIELD);
    }
}
