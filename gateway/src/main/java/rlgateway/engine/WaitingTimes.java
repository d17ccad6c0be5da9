package rlgateway.engine;

import java.util.Arrays;

/**
 * When each request that is waiting for the upstream began to, in order. Times mostly join at the end and leave near
 * the start, and both are cheap. The requests in flight bound it.
 */
public final class WaitingTimes {
    private static final int SPARE = 16;

    private long[] times = new long[SPARE];
    private int first;
    private int end;

    public void add(long time) {
        if (end == times.length) {
            int size = end - first;
            times = Arrays.copyOfRange(times, first, first + 2 * size + SPARE);
            first = 0;
            end = size;
        }
        int at = end > first && times[end - 1] > time ? firstAfter(time) : end;
        System.arraycopy(times, at, times, at + 1, end++ - at);
        times[at] = time;
    }

    /** @param time one that was added */
    public void remove(long time) {
        int at = firstAfter(time) - 1;
        if (at - first < end - at - 1) {
            System.arraycopy(times, first, times, first + 1, at - first);
            first++;
        } else {
            System.arraycopy(times, at + 1, times, at, --end - at);
        }
    }

    public int countUpTo(long time) {
        return first == end || times[first] > time ? 0 : firstAfter(time) - first;
    }

    public int size() {
        return end - first;
    }

    private int firstAfter(long time) {
        int low = first;
        int high = end;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (times[middle] > time) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }
}
