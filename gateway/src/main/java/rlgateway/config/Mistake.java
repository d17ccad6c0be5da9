package rlgateway.config;

import static java.util.Objects.requireNonNull;

/** A value is wrong. The message says what is wrong and how to mend it, and does not quote a value that may be secret. */
final class Mistake extends RuntimeException {
    private static final long serialVersionUID = 1;

    Mistake(String text) {
        super(text, null, false, false);
    }

    /** Gives up on a value whose fault has been told already. */
    static Mistake alreadyTold() {
        return new Mistake("");
    }

    String text() {
        return requireNonNull(getMessage());
    }
}
