package rlgateway.engine.local;

import rlgateway.rules.Tracker;

/** What the local engine holds. Any thread may ask; asking is quick and changes nothing. */
public interface Statistics {
    /**
     * @param latencyMillis the lowest of the samples; 0 with too few
     * @param samples how many count now
     * @param waiting requests that are waiting for the upstream
     */
    record TrackerReading(long latencyMillis, int samples, int waiting) {}

    /** Rate counters in memory, those that have expired since the last sweep included. */
    int keys();

    int maxKeys();

    /** Keys forgotten at {@code max-keys} while they still had tokens spent. */
    long evictions();

    /** Those of the {@link #evictions} that were at their limit. */
    long fullEvictions();

    /** Over all the bucket's keys. */
    long slotsHeld(String bucket);

    TrackerReading read(Tracker tracker);

    /** Whether a guard with this threshold lets everything through now, and not only probes. */
    boolean guardOpen(Tracker tracker, long thresholdMillis);
}
