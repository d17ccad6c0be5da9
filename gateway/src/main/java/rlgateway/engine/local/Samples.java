package rlgateway.engine.local;

/** A tracker's latest samples, which tells the lowest of the newest few without reading them all. */
final class Samples {
    /** Sample number n lies at n modulo the length, a power of two. */
    private long[] times = new long[1];

    private long[] values = new long[1];

    /** The numbers of the samples that are lower than every later one, from {@code firstLow} to before {@code endLow}. */
    private long[] lows = new long[1];

    private long firstLow;
    private long endLow;
    private long first;
    private long end;

    /** @param keep how many of the latest samples are needed */
    void add(long millis, long now, int keep) {
        if (end - first == times.length) {
            if (times.length < keep) {
                times = doubled(times, first, end);
                values = doubled(values, first, end);
                lows = doubled(lows, firstLow, endLow);
            } else if (at(lows, firstLow) == first++) {
                firstLow++;
            }
        }
        while (endLow > firstLow && at(values, at(lows, endLow - 1)) >= millis) {
            endLow--;
        }
        put(times, end, now);
        put(values, end, millis);
        put(lows, endLow++, end++);
    }

    /** How many of the newest {@code most} samples were taken after this time. */
    int countAfter(long time, int most) {
        return (int) (end - firstAbove(times, Math.max(first, end - most), end, time));
    }

    /** @param newest at least 1, and no more than there are */
    long lowestOf(int newest) {
        return at(values, at(lows, firstAbove(lows, firstLow, endLow, end - newest - 1)));
    }

    private static long firstAbove(long[] ascending, long from, long to, long bound) {
        if (from == to || at(ascending, from) > bound) {
            return from;
        }
        long low = from;
        long high = to;
        while (low < high) {
            long middle = (low + high) >>> 1;
            if (at(ascending, middle) > bound) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    private static long[] doubled(long[] ring, long from, long to) {
        long[] larger = new long[ring.length * 2];
        for (long number = from; number < to; number++) {
            put(larger, number, at(ring, number));
        }
        return larger;
    }

    private static long at(long[] ring, long number) {
        return ring[(int) number & (ring.length - 1)];
    }

    private static void put(long[] ring, long number, long value) {
        ring[(int) number & (ring.length - 1)] = value;
    }
}
