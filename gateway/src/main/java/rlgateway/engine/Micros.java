package rlgateway.engine;

/** Conversions to and from microseconds, the unit of the exact engines. */
public final class Micros {
    private Micros() {}

    public static long now(Clock clock) {
        return Math.floorDiv(clock.nanos(), 1000L);
    }

    public static long ofMillis(long millis) {
        return millis * 1000;
    }

    /** Rounds up, or a client that waits this long would be refused again. */
    public static long toMillis(long micros) {
        return (micros + 999) / 1000;
    }
}
