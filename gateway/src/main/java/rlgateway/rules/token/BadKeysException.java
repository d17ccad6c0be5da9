package rlgateway.rules.token;

/** A key or key set cannot be used. The message never quotes key material. */
public final class BadKeysException extends RuntimeException {
    private static final long serialVersionUID = 1;

    BadKeysException(String message) {
        super(message);
    }
}
