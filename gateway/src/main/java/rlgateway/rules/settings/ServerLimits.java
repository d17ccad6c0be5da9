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
        Duration drainTimeout) {}
