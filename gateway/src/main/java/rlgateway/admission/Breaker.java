package rlgateway.admission;

import org.jspecify.annotations.Nullable;
import rlgateway.engine.Clock;
import rlgateway.engine.EngineError;
import rlgateway.rules.Events;
import rlgateway.rules.settings.EngineSettings;

/** Spares requests the timeout of an engine that keeps failing. All workers share it; while all is well they only read. */
final class Breaker {
    private final Clock clock;
    private final Events events;
    private EngineSettings.@Nullable Breaker settings;
    private volatile int failuresInARow;
    private volatile boolean open;
    private long nextProbe;

    Breaker(Clock clock, Events events) {
        this.clock = clock;
        this.events = events;
    }

    /** @param settings null turns it off */
    synchronized void configure(EngineSettings.@Nullable Breaker settings) {
        this.settings = settings;
        open &= settings != null;
    }

    boolean isOpen() {
        return open;
    }

    /** Whether to ask the engine. While the breaker is open, a yes makes the caller its probe. */
    boolean letsThrough() {
        return !open || takeProbe();
    }

    private synchronized boolean takeProbe() {
        if (open && clock.nanos() - nextProbe < 0) {
            return false;
        }
        putOffProbe();
        return true;
    }

    void succeeded() {
        if (failuresInARow > 0) {
            close();
        }
    }

    private synchronized void close() {
        failuresInARow = 0;
        if (open) {
            open = false;
            events.info("breaker_closed");
        }
    }

    synchronized void failed(EngineError cause) {
        if (open || settings == null) {
            return;
        }
        int failures = failuresInARow + 1;
        failuresInARow = failures;
        if (failures >= settings.failures()) {
            open = true;
            putOffProbe();
            events.warn("breaker_opened", "failures", failures, "cause", cause.label());
        }
    }

    private void putOffProbe() {
        if (settings != null) {
            nextProbe = clock.nanos() + settings.probeEvery().toNanos();
        }
    }
}
