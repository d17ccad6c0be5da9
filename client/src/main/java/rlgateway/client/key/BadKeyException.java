package rlgateway.client.key;

/** A key that cannot be used. The message says why and never quotes the key. */
public final class BadKeyException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    BadKeyException(String message) {
        super(message);
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
