package rlgateway.engine;

import rlgateway.rules.Rate;
import rlgateway.rules.Tracker;

/** One thing that a request needs in order to start. */
public sealed interface Claim {
    /** The name of the bucket or guard. */
    String rule();

    record Tokens(Counter counter, Rate rate, long cost) implements Claim {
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
