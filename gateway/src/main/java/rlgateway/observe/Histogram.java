package rlgateway.observe;

import java.util.Arrays;

/** Durations counted by size, summed over the workers. */
public final class Histogram {
    /** From a local decision, which takes microseconds, to the default response timeout. */
    private static final long[] BOUNDS_MICROS = {
        10,
        50,
        250,
        500,
        1000,
        2500,
        5000,
        10_000,
        25_000,
        50_000,
        100_000,
        250_000,
        500_000,
        1_000_000,
        2_500_000,
        10_000_000,
        60_000_000
    };

    /** After the bounded buckets come the unbounded one and the sum. */
    private static final int SUM = BOUNDS_MICROS.length + 1;

    static final int SIZE = SUM + 1;

    private final long[] values;

    Histogram(long[] values) {
        this.values = values;
    }

    static void record(Counts counts, long nanos) {
        int bucket = 0;
        while (bucket < BOUNDS_MICROS.length && nanos > BOUNDS_MICROS[bucket] * 1000) {
            bucket++;
        }
        counts.add(bucket, 1);
        // In nanoseconds, many slow requests at once would overflow the sum within weeks.
        counts.add(SUM, (nanos + 500) / 1000);
    }

    /** The last one is infinite. */
    public static double[] upperBoundsSeconds() {
        double[] bounds = new double[SUM];
        Arrays.setAll(bounds, at -> at < BOUNDS_MICROS.length ? BOUNDS_MICROS[at] / 1e6 : Double.POSITIVE_INFINITY);
        return bounds;
    }

    /** One for each bound, not cumulative. */
    public long[] counts() {
        return Arrays.copyOf(values, SUM);
    }

    public double sumSeconds() {
        return values[SUM] / 1e6;
    }
}
