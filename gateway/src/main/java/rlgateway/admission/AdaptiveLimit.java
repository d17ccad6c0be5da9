package rlgateway.admission;

import java.util.concurrent.TimeUnit;
import rlgateway.engine.Clock;

/**
 * Finds from latency how many requests a backend can work on at once.
 *
 * <p>Each round moves the limit L towards {@code L * clamp(1.3 * base / mean, 0.5, 1) + sqrt(L)}, where {@code mean}
 * is the round's latency and {@code base} the latency without a queue. The first term shrinks L once a queue forms;
 * the second keeps a short one, so that spare capacity is found.
 *
 * <p>{@code base} cannot be an average of what is seen under load: it would drift up with the queue until the backend
 * collapses. Nor can it be the lowest sample, which is some cached reply's. So while requests are being denied it is
 * measured now and then, as the mean at a limit low enough to empty the queue.
 */
final class AdaptiveLimit {
    static final int START = 20;

    private static final int MOST = 100_000;
    private static final long ROUND_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final int ROUND_SAMPLES = 30;

    /** Where latencies vary widely, a round goes on until its mean is this sure, or noise would pass for a queue. */
    private static final double STANDARD_ERROR = 0.1;

    private static final int MOST_ROUND_SAMPLES = 300;
    private static final double TOLERANCE = 1.3;
    private static final double STEP = 0.3;

    /** A settled limit is less than this many times the capacity, so dividing by it leaves no queue. */
    private static final double MEASURING_DIVISOR = 2.5;

    private static final long MEASURE_EVERY_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** Measuring costs throughput, so a slow backend is measured at most this small a part of the time. */
    private static final int PAUSE_PER_MEASURING = 20;

    /** A base that falls by more than this was taken with a queue, and the new one may be too. */
    private static final double SUSPECT_FALL = 0.8;

    private final Clock clock;
    private double limit = START;
    private volatile int enforced = START;
    private volatile boolean denied;
    private double baseNanos;
    private int clearRounds;
    private boolean measuring;
    private long measuringSince;
    private long nextMeasuring;

    private long roundStart;
    private double sumNanos;
    private double sumOfSquares;
    private int samples;
    private long mostHeld;

    AdaptiveLimit(Clock clock) {
        this.clock = clock;
        roundStart = clock.nanos();
        nextMeasuring = roundStart;
    }

    int limit() {
        return enforced;
    }

    synchronized long idleNanos() {
        return clock.nanos() - roundStart;
    }

    void denied() {
        if (!denied) {
            denied = true;
        }
    }

    /**
     * @param held the slots in use when the request was admitted, its own included
     * @param answered false if the request failed or was given up: its time then counts only if that is already long,
     *     so that fast failures do not pass for health
     */
    synchronized void sample(long latencyNanos, long held, boolean answered) {
        long now = clock.nanos();
        if ((!answered && latencyNanos <= TOLERANCE * baseNanos)
                || (measuring && (now - roundStart < 0 || held > enforced))) {
            return;
        }
        sumNanos += latencyNanos;
        sumOfSquares += (double) latencyNanos * latencyNanos;
        mostHeld = Math.max(mostHeld, held);
        if (++samples >= ROUND_SAMPLES && now - roundStart >= ROUND_NANOS && meanIsSure()) {
            endRound(Math.max(1, sumNanos / samples), now);
        }
    }

    private boolean meanIsSure() {
        double mean = sumNanos / samples;
        double variance = sumOfSquares / samples - mean * mean;
        return samples >= MOST_ROUND_SAMPLES || variance / samples <= Math.pow(STANDARD_ERROR * mean, 2);
    }

    private void endRound(double mean, long now) {
        roundStart = now;
        if (measuring) {
            measuring = false;
            long pause = Math.max(MEASURE_EVERY_NANOS, PAUSE_PER_MEASURING * (now - measuringSince));
            nextMeasuring = mean < SUSPECT_FALL * baseNanos ? now + pause / 10 : now + pause;
            baseNanos = mean;
        } else if (baseNanos == 0) {
            baseNanos = mean;
        } else if (denied && now - nextMeasuring >= 0) {
            measuring = true;
            measuringSince = now;
            // The round starts once the queue has drained, and slow replies have had time to come as well as fast ones.
            roundStart = now + (long) (2 * mean);
        } else if (denied || mostHeld >= limit / 2) {
            // A limit that is far from reached says nothing about the backend, and must not grow without end.
            double gradient = Math.min(1, Math.max(0.5, TOLERANCE * baseNanos / mean));
            // Denials with no sign of a queue are needless, so each such round in a row takes a longer step.
            clearRounds = denied && gradient == 1 ? clearRounds + 1 : 0;
            double room = Math.min(limit, Math.max(1, clearRounds) * Math.sqrt(limit));
            limit = Math.min(MOST, (1 - STEP) * limit + STEP * (limit * gradient + room));
        }
        enforced = (int) Math.max(1, measuring ? limit / MEASURING_DIVISOR : limit);
        denied = false;
        sumNanos = 0;
        sumOfSquares = 0;
        samples = 0;
        mostHeld = 0;
    }
}
