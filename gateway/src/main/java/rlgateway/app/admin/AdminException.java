package rlgateway.app.admin;

/** A request that the admin port turns down. The message is the answer. */
final class AdminException extends RuntimeException {
    private static final long serialVersionUID = 1;

    final int status;

    AdminException(int status, String message) {
        super(message, null, false, false);
        this.status = status;
    }
}
