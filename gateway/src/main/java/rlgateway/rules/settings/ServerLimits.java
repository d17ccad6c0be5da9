package rlgateway.rules.settings;

import java.time.Duration;

/** Bounds on what clients may hold or send, and on a drain. Sizes are in bytes. */
public record ServerLimits(
        Duration idleTimeout,
        Duration headerTimeout,
        Duration bodyTimeout,
        int maxHeaderSize,
        int maxUriSize,
        int maxConnections,
        Duration drainDelay,
        Duration drainTimeout) {
    /** What the gateway needs before it has a client. */
    private static final long OWN_HEAP = 16 << 20;

    /** The bytes of heap that the bounds on clients are shares of. */
    public static long heapForClients() {
        long heap = Runtime.getRuntime().maxMemory();
        return Math.max(heap - OWN_HEAP, heap / 4);
    }
}
