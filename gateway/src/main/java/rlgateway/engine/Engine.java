package rlgateway.engine;

import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import rlgateway.rules.Tracker;

/**
 * Decides admission. It knows nothing of HTTP, waiting or failure policy.
 *
 * <p>A remote engine's instance belongs to one worker: it is called, and calls back, on that worker's thread. The local
 * engine is shared by all workers and calls back before it returns. No method blocks.
 */
public interface Engine {
    /**
     * Grants every claim or none, and calls {@code answer} once, unless cancelled first. A permit granted after the
     * cancellation is released by the engine.
     *
     * @param claims not empty; no counter is named twice
     * @param label never affects the verdict; may be empty
     */
    Cancellable decide(List<Claim> claims, String label, Consumer<Verdict> answer);

    /** Whether {@link Permit#cancel} really gives tokens back. */
    default boolean canCancel() {
        return true;
    }

    /** Starts the latency sample of one forwarded request. */
    Measurement measure(Tracker tracker);

    /** Forgets what a counter has spent in these windows, and tells {@code done} whether the engine did it. */
    void reset(Counter counter, Set<Long> windowsMillis, Consumer<Boolean> done);

    /** Lets calls under way end, sends what is queued, frees sockets and timers, then runs {@code closed}. */
    void close(Runnable closed);
}
