package rlgateway.engine;

/** One request's latency sample in the making. Of {@link #report} and {@link #discard}, only the first call counts. */
public interface Measurement {
    /**
     * The request is waiting for the upstream, and has waited {@code waitedNanos} before; guards may see it as overdue
     * from now on. A streamed body makes this and {@link #paused} alternate often, so both are cheap.
     */
    void waiting(long waitedNanos);

    /** The request is waiting for the client, which must never make the upstream look slow. It starts out so. */
    void paused();

    /** @param latencyMillis at least 1 */
    void report(long latencyMillis);

    /** Ends without a sample. */
    void discard();
}
