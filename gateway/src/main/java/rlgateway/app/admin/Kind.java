package rlgateway.app.admin;

import java.util.Locale;
import rlgateway.rules.Outcome;

/** The outcomes, in the groups that the status page charts. */
enum Kind {
    ALLOWED,
    DENIED,
    /** The engine gave no decision. */
    FAILED,
    OTHER;

    static Kind of(Outcome outcome) {
        return switch (outcome) {
            case ALLOWED, UNPROTECTED -> ALLOWED;
            case DENIED -> DENIED;
            case FAIL_OPEN, FAIL_CLOSE, FAIL_LOCAL -> FAILED;
            case REFUSED, ABORTED -> OTHER;
        };
    }

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
