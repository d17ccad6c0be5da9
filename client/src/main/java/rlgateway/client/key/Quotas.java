package rlgateway.client.key;

import java.nio.ByteBuffer;

/**
 * What a key allows. The client checks the horizon, the window and a classic buffer size; the server enforces the rest.
 *
 * @param horizonMillis the longest horizon of a request policy, or {@link #NO_CAP}
 * @param windowMillis the longest window of a bucket, or {@link #NO_CAP}
 */
public record Quotas(long buckets, long trackers, long labels, long bufferSize, long horizonMillis, long windowMillis) {
    public static final long NO_CAP = Long.MAX_VALUE;

    private static final int MINUTE = 60;
    private static final int HOUR = 60 * MINUTE;
    private static final int DAY = 24 * HOUR;
    /** The window caps of format 2 in seconds, for codes 1 to 30. */
    private static final int[] WINDOW_CAPS = {
        1,
        5,
        10,
        15,
        30,
        MINUTE,
        2 * MINUTE,
        3 * MINUTE,
        5 * MINUTE,
        10 * MINUTE,
        15 * MINUTE,
        30 * MINUTE,
        45 * MINUTE,
        HOUR,
        2 * HOUR,
        3 * HOUR,
        5 * HOUR,
        6 * HOUR,
        8 * HOUR,
        12 * HOUR,
        DAY,
        2 * DAY,
        5 * DAY,
        7 * DAY,
        14 * DAY,
        28 * DAY,
        30 * DAY,
        90 * DAY,
        182 * DAY,
        365 * DAY
    };

    static Quotas readClassic(ByteBuffer payload) {
        long buckets = Integer.toUnsignedLong(payload.getInt());
        long trackers = Integer.toUnsignedLong(payload.getInt());
        long labels = Integer.toUnsignedLong(payload.getInt());
        long bufferSize = Integer.toUnsignedLong(payload.getInt());
        long horizon = Integer.toUnsignedLong(payload.getInt());
        return new Quotas(buckets, trackers, labels, bufferSize, horizon == 0 ? NO_CAP : horizon, NO_CAP);
    }

    static Quotas unpack(int word, Dialect dialect) {
        return new Quotas(
                1L << code("bucket", word & 31, 0, 24),
                1L << code("tracker", word >>> 5 & 31, 0, 24),
                1L << (word >>> 10 & 31),
                1L << (word >>> 15 & 15),
                10L * code("horizon", word >>> 19 & 255, 1, 200),
                windowCap(word >>> 27, dialect));
    }

    private static long windowCap(int code, Dialect dialect) {
        if (dialect == Dialect.CURRENT_1) {
            return code == 31 ? dialect.longestWindowMillis() : 1L << code;
        }
        return code == 31 ? NO_CAP : 1000L * WINDOW_CAPS[code("window", code, 1, 30) - 1];
    }

    private static int code(String quota, int code, int min, int max) {
        if (code < min || code > max) {
            throw new BadKeyException("the key's " + quota + " quota has the reserved code " + code);
        }
        return code;
    }
}
