package rlgateway.rules;

import java.time.Duration;

/**
 * Recent latencies of one dependency.
 *
 * @param wireName its name in a remote engine: {@code name} unless configured
 * @param external something other than this gateway reports to it
 */
public record Tracker(
        String name,
        Duration ttl,
        int maxSamples,
        int minSamples,
        int bufferSize,
        Measure measure,
        boolean external,
        Scope scope,
        String wireName) {

    /** The point of the response at which a sample ends, earliest first. */
    public enum Measure {
        HEAD,
        FIRST_BYTE,
        COMPLETE
    }
}
