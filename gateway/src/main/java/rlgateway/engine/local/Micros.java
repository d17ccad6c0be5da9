package rlgateway.engine.local;

import rlgateway.engine.Clock;

/** Conversions to and from this engine's unit of time. */
final class Micros {
    private Micros() {}

    static long now(Clock clock) {
        return Math.floorDiv(clock.nanos(), 1000L);
    }

    static long ofMillis(long millis) {
        return millis * 1000;
    }

    /** Rounds up, or a client that waits this long would be refused again. */
    static long toMillis(long micros) {
        return (micros + 999) / 1000;
    }
}
