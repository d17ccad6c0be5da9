package rlgateway.client.wire;

/** A datagram that is cut short, not authentic or of an unknown type. It has no stack trace, since anyone can send one. */
public final class BadDatagramException extends Exception {
    private static final long serialVersionUID = 1;

    BadDatagramException(String message) {
        super(message, null, false, false);
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
