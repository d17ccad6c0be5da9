package rlgateway.client;

import java.util.Optional;
import rlgateway.client.key.ApiKey;
import rlgateway.client.key.Dialect;
import rlgateway.client.wire.Layout;

/** What a key can carry. Each check gives what is wrong and how to mend it, or nothing if all is well. */
public final class KeyLimits {
    /** The most tokens that one request can ask of one bucket. */
    public static final int MAX_TOKENS = 0xFFFF;
    /** The largest limit, threshold, TTL or count: all travel as u32. */
    public static final long MAX_FIELD = 0xFFFF_FFFFL;

    private final ApiKey key;
    private final Layout layout;

    public KeyLimits(ApiKey key) {
        this.key = key;
        this.layout = new Layout(key);
    }

    public Optional<String> checkHorizon(RequestPolicy policy) {
        long horizon = policy.horizon().toMillis();
        long cap = key.quotas().horizonMillis();
        return horizon <= cap
                ? Optional.empty()
                : Optional.of("the policy's horizon is " + horizon + " ms and the key allows " + cap
                        + " ms; shorten the unit or use fewer replays");
    }

    public Optional<String> checkWindow(long windowMillis) {
        Dialect dialect = key.dialect();
        int unit = dialect.windowUnitMillis();
        if (windowMillis < unit || windowMillis % unit != 0) {
            return Optional.of("the window is " + windowMillis + " ms and the key counts windows in steps of " + unit
                    + " ms; use a multiple of that");
        }
        long cap = Math.min(key.quotas().windowMillis(), dialect.longestWindowMillis());
        return windowMillis <= cap
                ? Optional.empty()
                : Optional.of("the window is " + windowMillis + " ms and the key allows " + cap
                        + " ms; use a shorter window or a key with a higher quota");
    }

    /** Only classic keys send a tracker's buffer size, so any size passes with the others. */
    public Optional<String> checkBufferSize(long bufferSize) {
        long cap = key.quotas().bufferSize();
        return !key.dialect().hasBufferSize() || bufferSize <= cap
                ? Optional.empty()
                : Optional.of("the buffer size is " + bufferSize + " and the key allows " + cap + "; lower it");
    }

    /** A request is atomic only within one datagram, so it is never split. */
    public Optional<String> checkFits(int resources, int guards, int labelBytes) {
        long size = layout.datagramSize(resources, guards, labelBytes);
        return size <= Layout.MAX_DATAGRAM
                ? Optional.empty()
                : Optional.of(
                        resources + " buckets, " + guards + " guards and a label of " + labelBytes + " bytes need "
                                + size + " bytes and one request holds " + Layout.MAX_DATAGRAM
                                + "; use fewer rules or a shorter label");
    }
}
