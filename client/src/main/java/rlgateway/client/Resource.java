package rlgateway.client;

/** Tokens wanted from a bucket. */
public record Resource(Bucket bucket, int tokens) {
    public Resource {
        Fields.within("tokens", tokens, 1, KeyLimits.MAX_TOKENS);
    }
}
