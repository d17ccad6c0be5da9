package rlgateway.client;

import java.util.List;

/** How a request ended. A failure is neither a grant nor a denial, and may have spent tokens. */
public sealed interface Result {
    default boolean isGranted() {
        return this instanceof Granted;
    }

    /** A server's verdict, with one entry for each resource and guard in the order of the request. */
    sealed interface Decided extends Result {
        /** Unsigned; 0 for an empty request, which no server sees. */
        long serverId();

        List<Usage> resources();

        List<Reading> guards();
    }

    record Granted(long serverId, List<Usage> resources, List<Reading> guards) implements Decided {}

    record Denied(long serverId, List<Usage> resources, List<Reading> guards) implements Decided {}

    /** @param detail for a log; it never holds a secret */
    record Failed(Cause cause, String detail) implements Result {}

    /**
     * @param actualRate the tokens now counted in the bucket's window
     * @param deficit how many of the wanted tokens were lacking
     */
    record Usage(long actualRate, int deficit) {}

    record Reading(long latencyMillis, long thresholdMillis) {
        public boolean passed() {
            return latencyMillis < thresholdMillis;
        }
    }

    enum Cause {
        /** No server is known. */
        DNS,
        /** No server answered within the horizon. A wrong key or clock looks the same, as servers send no errors. */
        TIMEOUT,
        /** There is no socket, a whole round could not be sent, or too many requests are under way. */
        IO,
        /** Only unusable answers came. */
        PROTOCOL,
        /** The key cannot carry this request, so it was not sent. */
        INVALID,
        /** The request was cancelled, or made after the client was closed. */
        CANCELLED
    }
}
