package rlgateway.app.offline;

/**
 * What the upstream would make of a request.
 *
 * @param status {@link #UNKNOWN} keeps the reservation of a bucket that counts by status
 * @param used what a {@code settle} header or body reports, or {@link #UNKNOWN}
 */
public record Answer(int status, long millis, long used) {
    public static final int UNKNOWN = -1;
}
