package rlgateway.proxy.upstream;

/** Why forwarding failed. The status, and whether the failure is a latency sample, follow from the cause. */
public enum UpstreamFailure {
    NO_ADDRESS(502, false, "The upstream's name has no address."),
    REFUSED(502, false, "The upstream could not be reached."),
    CONNECT_TIMEOUT(504, true, "The upstream did not accept a connection in time."),
    QUEUE_FULL(503, false, "Too many requests are waiting for the upstream."),
    QUEUE_TIMEOUT(503, true, "No connection to the upstream came free in time."),
    BROKEN(502, true, "The upstream gave no valid response."),
    TIMEOUT(504, true, "The upstream did not answer in time.");

    private final int status;
    private final boolean sample;
    private final String reason;

    UpstreamFailure(int status, boolean sample, String reason) {
        this.status = status;
        this.sample = sample;
        this.reason = reason;
    }

    public int status() {
        return status;
    }

    /** A quick refusal says nothing of latency, and would hold a guard open. */
    public boolean isSample() {
        return sample;
    }

    public String reason() {
        return reason;
    }
}
