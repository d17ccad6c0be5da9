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
 * measured now and then, as the mean at a limit low enough to empty the queue. That works only if every gateway before
 * the backend holds back at once, so they all do it on the same beat of the wall clock.
 */
final class AdaptiveLimit {
    static final int START = 20;

    private static final int MOST = 100_000;
    private static final long ROUND_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final int ROUND_SAMPLES = 30;
    private static final int MEASURING_SAMPLES = 8;
    private static final double TOLERANCE = 1.3;
    private static final double STEP = 0.3;

    /** A settled limit is less than this many times the capacity, so dividing by it leaves no queue. */
    private static final double MEASURING_DIVISOR = 2.5;

    private static final long BEAT_MILLIS = 10_000;

    /** Measuring costs throughput, so a slow backend's beats are at least this many of its latencies apart. */
    private static final int LATENCIES_PER_BEAT = 80;

    /** A base that falls by more than this was taken with a queue, and the new one may be too. */
    private static final double SUSPECT_FALL = 0.8;

    private static final long RECHECK_NANOS = TimeUnit.SECONDS.toNanos(1);

    private enum Phase {
        ADJUSTING,
        MEASURING,
        /** Measuring off the beat, when others may be keeping a queue: this can only lower the base. */
        RECHECKING
    }

    private final Clock clock;
    private volatile int enforced = START;
    private volatile boolean denied;
    private boolean deniedLastRound;
    private double limit = START;
    private Phase phase = Phase.ADJUSTING;
    private Round round;
    private int clearRounds;
    private double lastMeanNanos;
    private double samplesForBase = MEASURING_SAMPLES;
    private double baseNanos;
    private boolean baseSuspect = true;
    private long baseTakenAt;
    private long lastSampleEpochMillis;

    AdaptiveLimit(Clock clock) {
        this.clock = clock;
        round = new Round(clock.nanos());
        baseTakenAt = round.start - RECHECK_NANOS;
    }

    int limit() {
        return enforced;
    }

    synchronized long idleNanos() {
        return clock.nanos() - round.start;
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
        if (beatHasPassed() && (denied || deniedLastRound) && baseNanos > 0) {
            begin(Phase.MEASURING, now);
        }
        if (phase != Phase.ADJUSTING && now - round.start >= Math.max(ROUND_NANOS, (long) (2 * lastMeanNanos))) {
            endMeasuring(now);
            return;
        }
        if (now - round.start < 0 || (!answered && latencyNanos <= TOLERANCE * baseNanos)) {
            return;
        }
        round.add(latencyNanos, held);
        if (phase == Phase.ADJUSTING
                && now - round.start >= ROUND_NANOS
                && round.samples >= round.samplesNeeded(ROUND_SAMPLES)) {
            begin(endRound(now), now);
        }
    }

    /** Ends by the clock and not by a count of samples, or the first gateway to finish would spoil it for the rest. */
    private void endMeasuring(long now) {
        // Judged by their own spread, a few samples that happen to lack the slow replies would seem the surest.
        double sureness = Math.min(1, round.samples / samplesForBase);
        double measured = round.samples == 0 ? baseNanos : round.meanNanos();
        baseSuspect = measured < SUSPECT_FALL * baseNanos;
        if (phase == Phase.MEASURING || measured < baseNanos) {
            baseNanos += sureness * (measured - baseNanos);
        }
        baseTakenAt = now;
        // The lowered limit has caused denials of its own.
        denied = false;
        begin(Phase.ADJUSTING, now);
    }

    private boolean beatHasPassed() {
        long beat = BEAT_MILLIS;
        // Doubling keeps the slower beats on the faster ones.
        while (beat * 1e6 < LATENCIES_PER_BEAT * baseNanos) {
            beat *= 2;
        }
        long before = lastSampleEpochMillis;
        lastSampleEpochMillis = clock.epochMillis();
        return before / beat != lastSampleEpochMillis / beat;
    }

    /** @return what the next round is for */
    private Phase endRound(long now) {
        double mean = round.meanNanos();
        deniedLastRound = denied;
        denied = false;
        boolean first = lastMeanNanos == 0;
        lastMeanNanos = mean;
        samplesForBase = round.samplesNeeded(MEASURING_SAMPLES);
        if (baseNanos == 0) {
            // The first round is over before the slow replies have come.
            baseNanos = first ? 0 : mean;
        } else if (deniedLastRound && baseSuspect && now - baseTakenAt >= RECHECK_NANOS) {
            return Phase.RECHECKING;
        } else if (deniedLastRound || round.mostHeld >= limit / 2) {
            // A limit that is far from reached says nothing about the backend, and must not grow without end.
            adjust(Math.min(1, Math.max(0.5, TOLERANCE * baseNanos / mean)));
        }
        return Phase.ADJUSTING;
    }

    private void adjust(double gradient) {
        // Denials with no sign of a queue are needless, so each such round in a row takes a longer step.
        clearRounds = deniedLastRound && gradient == 1 ? clearRounds + 1 : 0;
        double room = Math.min(limit, Math.max(1, clearRounds) * Math.sqrt(limit));
        limit = Math.min(MOST, (1 - STEP) * limit + STEP * (limit * gradient + room));
    }

    private void begin(Phase next, long now) {
        phase = next;
        boolean adjusting = next == Phase.ADJUSTING;
        enforced = (int) Math.max(1, adjusting ? limit : limit / MEASURING_DIVISOR);
        // Measuring starts once the queue has drained, and slow replies have had time to come as well as fast ones.
        round = new Round(adjusting ? now : now + (long) (2 * lastMeanNanos));
    }

    /** The samples behind one step. */
    private static final class Round {
        private static final int MOST_SAMPLES = 300;

        /** Where latencies vary widely, a mean needs more samples to be this sure, or noise would pass for a queue. */
        private static final double STANDARD_ERROR = 0.1;

        final long start;
        long mostHeld;
        private double sum;
        private double sumOfSquares;
        int samples;

        Round(long start) {
            this.start = start;
        }

        void add(long latencyNanos, long held) {
            sum += latencyNanos;
            sumOfSquares += (double) latencyNanos * latencyNanos;
            samples++;
            mostHeld = Math.max(mostHeld, held);
        }

        double meanNanos() {
            return Math.max(1, sum / samples);
        }

        /** How many samples a mean of latencies like these needs. */
        double samplesNeeded(int fewest) {
            double mean = meanNanos();
            double variance = sumOfSquares / samples - mean * mean;
            return Math.min(MOST_SAMPLES, Math.max(fewest, variance / Math.pow(STANDARD_ERROR * mean, 2)));
        }
    }
}
