package rlgateway.rules;

import static java.util.Objects.requireNonNull;

/** The gateway answers this request itself with an error. The message is for the client and holds none of its text. */
public final class Refusal extends Exception {
    private static final long serialVersionUID = 1;

    private final int status;

    public Refusal(int status, String reason) {
        // No stack trace: any client can cause these at will.
        super(reason, null, false, false);
        this.status = status;
    }

    public int status() {
        return status;
    }

    public String reason() {
        return requireNonNull(getMessage());
    }
}
