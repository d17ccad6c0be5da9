package rlgateway.responder;

import java.util.Arrays;
import java.util.Locale;

/** How the responder behaves. In the modes that spoil an answer or DNS, the servers otherwise act as in {@link #REAL}. */
public enum Mode {
    /** Sliding windows, trackers and deduplication. */
    REAL,
    /** Grants everything. */
    ALLOW,
    /** Every bucket lacks its tokens; a request without buckets fails its guards. */
    DENY,
    /** Every guard fails; buckets have their tokens. */
    GUARD_DENY,
    /** Answers nothing. */
    DROP,
    /** Answers fail authentication. */
    BAD_AUTH,
    /** Answers lack their last bytes. */
    TRUNCATED,
    /** Answers bear the unique ID of no request. */
    WRONG_ID,
    /** Answers bear the ID of a server that DNS does not list. */
    WRONG_SERVER,
    /** Answers lack an entry. */
    WRONG_COUNT,
    /** Every answer asks for a new source port. */
    STEER,
    /** DNS has no SRV record for the tenant. */
    NO_SRV,
    /** DNS has no address for the SRV targets. */
    NO_ADDRESS,
    /** DNS answers nothing. */
    DNS_TIMEOUT;

    /** @throws IllegalArgumentException naming the modes, if this is none of them */
    public static Mode parse(String text) {
        return Arrays.stream(values())
                .filter(mode -> mode.toString().equalsIgnoreCase(text.strip()))
                .findAny()
                .orElseThrow(
                        () -> new IllegalArgumentException("unknown mode; use one of " + Arrays.toString(values())));
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
