package rlgateway.admission;

import java.util.OptionalInt;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import rlgateway.engine.Clock;
import rlgateway.engine.Engine;
import rlgateway.rules.Events;
import rlgateway.rules.Tracker;
import rlgateway.rules.settings.EngineSettings;

/** What all workers share and a reload keeps. A process has one, and any thread may use it. */
public final class SharedAdmission {
    final Engine local;
    final Events events;
    final WaitQueues queues = new WaitQueues();
    final AdaptiveLimits adaptiveLimits;
    final RemoteLatencies remoteLatencies;
    private final Clock clock;
    private final LongAdder unsettledReplies = new LongAdder();
    private EngineSettings.Store store = new EngineSettings.Local();
    private volatile Breaker breaker;

    /** @param local the engine in this process, which calls back before it returns */
    public SharedAdmission(Engine local, Clock clock, Events events) {
        this.local = local;
        this.clock = clock;
        this.events = events;
        adaptiveLimits = new AdaptiveLimits(clock);
        remoteLatencies = new RemoteLatencies(clock);
        breaker = new Breaker(clock, events);
    }

    /** Call this at the start and on each reload, before making an {@link Admission} with the same settings. */
    public synchronized void configure(EngineSettings settings) {
        if (!store.equals(settings.store())) {
            // The failures of the old engine, late ones included, say nothing about the new one.
            store = settings.store();
            breaker = new Breaker(clock, events);
        }
        breaker.configure(settings.breaker());
    }

    public boolean breakerOpen() {
        return breaker.isOpen();
    }

    /** Requests that {@code wait} is holding now. */
    public int waiting() {
        return queues.size();
    }

    /** How often a reply lacked the value that a bucket settles by, so that the reserved cost stood. */
    public long unsettledReplies() {
        return unsettledReplies.sum();
    }

    /** The present limit of an adaptive bucket, summed over its keys; empty until a request has used it. */
    public OptionalInt adaptiveLimit(String bucket) {
        return adaptiveLimits.total(bucket);
    }

    /** The latency in milliseconds that the remote engine's verdicts last gave; null if none did within the ttl. */
    public @Nullable Long latestLatency(Tracker tracker) {
        return remoteLatencies.latest(tracker);
    }

    Breaker breaker() {
        return breaker;
    }

    void unsettled(String bucket) {
        unsettledReplies.increment();
        events.warn("settle_value_missing", "bucket", bucket);
    }
}
