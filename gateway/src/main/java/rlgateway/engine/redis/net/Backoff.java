package rlgateway.engine.redis.net;

import java.util.concurrent.ThreadLocalRandom;

/** Pauses between attempts that double, each drawn from the upper half of its range so that workers spread out. */
final class Backoff {
    private static final long FIRST_MILLIS = 50;
    /** Leaves time for the breaker's probe within two seconds of the server's return. */
    private static final long LONGEST_MILLIS = 1000;

    private long ceiling = FIRST_MILLIS;

    long nextMillis() {
        long pause = ThreadLocalRandom.current().nextLong(ceiling / 2, ceiling + 1);
        ceiling = Math.min(2 * ceiling, LONGEST_MILLIS);
        return pause;
    }

    void reset() {
        ceiling = FIRST_MILLIS;
    }
}
