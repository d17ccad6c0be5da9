package rlgateway.observe;

import java.util.concurrent.atomic.AtomicLongArray;

/** Counters that one thread raises, at the cost of a plain store, and any thread may read. */
final class Counts {
    private final AtomicLongArray values;

    Counts(int size) {
        values = new AtomicLongArray(size);
    }

    void add(int index, long amount) {
        values.setOpaque(index, values.getPlain(index) + amount);
    }

    void addTo(long[] sums) {
        for (int index = 0; index < sums.length; index++) {
            sums[index] += values.getOpaque(index);
        }
    }
}
