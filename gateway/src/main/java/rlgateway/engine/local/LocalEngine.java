package rlgateway.engine.local;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import rlgateway.engine.Cancellable;
import rlgateway.engine.Claim;
import rlgateway.engine.Clock;
import rlgateway.engine.Counter;
import rlgateway.engine.Engine;
import rlgateway.engine.Measurement;
import rlgateway.engine.Micros;
import rlgateway.engine.Verdict;
import rlgateway.rules.Events;
import rlgateway.rules.Tracker;

/**
 * Exact limits for one process, shared by all its workers. State is found by the names of buckets and trackers, and
 * limits come with each claim, so counts outlive a reload and a change of limit.
 */
public final class LocalEngine implements Engine {
    final Shards shards = new Shards();
    final Evictor evictor;
    private final Clock clock;

    /** Both are keyed by names from the configuration, never by a client's text. */
    private final Map<String, TrackerState> trackers = new ConcurrentHashMap<>();

    private final Map<String, LongAdder> slotsByBucket = new ConcurrentHashMap<>();

    public LocalEngine(Clock clock, Events events) {
        this.clock = clock;
        this.evictor = new Evictor(shards, clock, events);
    }

    /**
     * Sets {@code max-keys}. Keys beyond a lower bound go as new ones come, and at the next {@link #sweep}.
     *
     * @param maxKeys empty for {@code auto}, which is also how the engine starts
     */
    public void maxKeys(Optional<Integer> maxKeys) {
        evictor.maxKeys = maxKeys.orElse(Evictor.auto(Runtime.getRuntime().maxMemory()));
    }

    @Override
    public Cancellable decide(List<Claim> claims, String label, Consumer<Verdict> answer) {
        answer.accept(new LocalPermit(this, claims).take());
        return Cancellable.DONE;
    }

    @Override
    public Measurement measure(Tracker tracker) {
        return stateOf(tracker).measure(tracker);
    }

    @Override
    public void reset(Counter counter, Set<Long> windowsMillis, Consumer<Boolean> done) {
        for (long windowMillis : windowsMillis) {
            Fingerprint key = shards.fingerprint(counter, windowMillis);
            Shard shard = shards.of(key);
            shard.lock.lock();
            try {
                shard.forget(key);
            } finally {
                shard.lock.unlock();
            }
        }
        done.accept(true);
    }

    @Override
    public void close(Runnable closed) {
        closed.run();
    }

    /**
     * Gives back the memory of expired keys. A shard also does so whenever it fills, so no limit depends on this. It
     * reads every key, one shard at a time: call it now and then, and not on a worker.
     */
    public void sweep() {
        for (int at = 0; at < Shard.COUNT; at++) {
            Shard shard = shards.at(at);
            shard.lock.lock();
            try {
                shard.table.sweep(now());
            } finally {
                shard.lock.unlock();
            }
        }
        evictor.trim();
    }

    public Statistics statistics() {
        return new View();
    }

    long now() {
        return Micros.now(clock);
    }

    TrackerState stateOf(Tracker tracker) {
        TrackerState state = trackers.get(tracker.name());
        return state != null ? state : trackers.computeIfAbsent(tracker.name(), name -> new TrackerState(clock));
    }

    LongAdder slotsOf(String bucket) {
        return slotsByBucket.computeIfAbsent(bucket, name -> new LongAdder());
    }

    private final class View implements Statistics {
        @Override
        public int keys() {
            return shards.keys();
        }

        @Override
        public int maxKeys() {
            return evictor.maxKeys;
        }

        @Override
        public long evictions() {
            return evictor.evictions.sum();
        }

        @Override
        public long fullEvictions() {
            return evictor.fullEvictions.sum();
        }

        @Override
        public long slotsHeld(String bucket) {
            return slotsOf(bucket).sum();
        }

        @Override
        public TrackerReading read(Tracker tracker) {
            return stateOf(tracker).read(tracker, now());
        }

        @Override
        public boolean guardOpen(Tracker tracker, long thresholdMillis) {
            return stateOf(tracker).latency(tracker, thresholdMillis, now()) < thresholdMillis;
        }
    }
}
