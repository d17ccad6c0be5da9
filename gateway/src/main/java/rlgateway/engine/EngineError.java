package rlgateway.engine;

import java.util.Locale;

/** Why there is no decision. */
public enum EngineError {
    DNS,
    TIMEOUT,
    IO,
    /** Only unusable answers came. */
    PROTOCOL,
    /** The engine was not asked. */
    BREAKER;

    private final String label = name().toLowerCase(Locale.ROOT);

    /** The spelling in logs and metrics. */
    public String label() {
        return label;
    }
}
