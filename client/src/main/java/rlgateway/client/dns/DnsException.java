package rlgateway.client.dns;

import java.util.concurrent.CompletionException;

/** A lookup that gave nothing to use. The message is written for an operator. */
public final class DnsException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public DnsException(String message) {
        super(message, null, false, false);
    }

    /** The reason that a lookup's future failed with, less the wrapping that futures add. */
    public static DnsException from(Throwable failure) {
        Throwable cause = unwrap(failure);
        return cause instanceof DnsException known ? known : new DnsException(cause.toString());
    }

    static Throwable unwrap(Throwable failure) {
        Throwable cause = failure.getCause();
        return failure instanceof CompletionException && cause != null ? cause : failure;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
