package rlgateway.rules;

import java.util.Locale;

/** How admission ended for a request. */
public enum Outcome {
    ALLOWED,
    DENIED,
    FAIL_OPEN,
    FAIL_CLOSE,
    FAIL_LOCAL,
    /** No enforced rule applied. */
    UNPROTECTED,
    /** Answered before admission. */
    REFUSED,
    /** The client left before a verdict. */
    ABORTED;

    private final String label = name().toLowerCase(Locale.ROOT).replace('_', '-');

    /** The spelling in logs and metrics. */
    public String label() {
        return label;
    }
}
