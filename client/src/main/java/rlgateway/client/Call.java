package rlgateway.client;

/** A request under way. */
public interface Call {
    /** Ends it as {@link Result.Cause#CANCELLED}, unless it has ended. Tokens already spent stay spent. */
    void cancel();
}
