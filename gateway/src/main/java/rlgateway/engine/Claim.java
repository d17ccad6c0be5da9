package rlgateway.engine;

import rlgateway.rules.Rate;
import rlgateway.rules.Tracker;

/** One thing that a request needs in order to start. */
public sealed interface Claim {
    /** The name of the bucket or guard. */
    String rule();

    /**
     * @param rate its limit may be below the cost, even 0, while others wait for the same tokens
     * @param provisional tokens of this counter may come back at any moment, so a denial must not be remembered
     */
    record Tokens(Counter counter, Rate rate, long cost, boolean provisional) implements Claim {
        public Tokens(Counter counter, Rate rate, long cost) {
            this(counter, rate, cost, false);
        }

        @Override
        public String rule() {
            return counter.bucket();
        }
    }

    record Slot(Counter counter, int limit) implements Claim {
        @Override
        public String rule() {
            return counter.bucket();
        }
    }

    /** A shadow guard reads the same tracker, but has a probe schedule of its own. */
    record Guard(String rule, Tracker tracker, long thresholdMillis, boolean shadow) implements Claim {}
}
