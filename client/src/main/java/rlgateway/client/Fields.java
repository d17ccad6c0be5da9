package rlgateway.client;

import java.time.Duration;

/** Range checks for values that would otherwise be cut silently on the wire. */
final class Fields {
    private Fields() {}

    static long within(String what, long value, long min, long max) {
        if (value < min || value > max) {
            throw new IllegalArgumentException(what + " must be from " + min + " to " + max + ", not " + value);
        }
        return value;
    }

    static long millis(String what, Duration value, long max) {
        long millis = value.toMillis();
        if (millis < 1 || millis > max || value.toNanosPart() % 1_000_000 != 0) {
            throw new IllegalArgumentException(
                    what + " must be whole milliseconds from 1 to " + max + ", not " + value);
        }
        return millis;
    }
}
