package rlgateway.engine;

/** The life of a measurement, for an engine that keeps {@link WaitingTimes}. One thread uses it at a time. */
public abstract class OpenSample implements Measurement {
    private final Clock clock;
    private boolean counted;
    private boolean ended;
    private long since;

    protected OpenSample(Clock clock) {
        this.clock = clock;
    }

    /** @param since in microseconds, as if the request had waited without a break */
    protected abstract void startWaiting(long since);

    protected abstract void stopWaiting(long since);

    /** Called at most once. It must {@link #discard} too, so that the sample takes the waiting request's place. */
    protected abstract void sample(long latencyMillis);

    @Override
    public final void waiting(long waitedNanos) {
        paused();
        if (!ended) {
            since = Micros.now(clock) - waitedNanos / 1000;
            counted = true;
            startWaiting(since);
        }
    }

    @Override
    public final void paused() {
        if (counted) {
            counted = false;
            stopWaiting(since);
        }
    }

    @Override
    public final void report(long latencyMillis) {
        if (!ended) {
            sample(latencyMillis);
        }
    }

    @Override
    public final void discard() {
        paused();
        ended = true;
    }
}
