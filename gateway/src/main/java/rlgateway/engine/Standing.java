package rlgateway.engine;

/**
 * How one claim stands after a verdict. A figure that does not apply to the kind of claim is 0.
 *
 * @param denied this claim could not be met
 * @param remaining tokens or slots left, never negative; after a denial nothing has been taken from them
 * @param resetMillis until the next spent tokens return
 * @param retryMillis for a denied claim, until it could be met; 0 if that cannot be known
 * @param latencyMillis a guard's tracker's latency
 */
public record Standing(
        Claim claim, boolean denied, long remaining, long resetMillis, long retryMillis, long latencyMillis) {}
