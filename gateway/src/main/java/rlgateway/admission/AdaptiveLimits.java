package rlgateway.admission;

import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.ToIntFunction;
import rlgateway.engine.Claim;
import rlgateway.engine.Clock;
import rlgateway.engine.Counter;
import rlgateway.engine.Standing;
import rlgateway.rules.Key;

/** An adaptive limit for each key, as far as a bound allows; the other keys of a bucket learn one limit together. */
final class AdaptiveLimits implements ToIntFunction<Counter> {
    /** Keys of an adaptive bucket stand for backends, which are few, but a client may be able to invent them. */
    static final int MOST = 1024;

    private static final int LONGEST_KEY = 512;
    private static final long IDLE_NANOS = TimeUnit.MINUTES.toNanos(10);
    private static final long PURGE_EVERY_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final Key OTHERS = new Key(List.of(), false);

    private final Clock clock;
    private final Map<Counter, AdaptiveLimit> limits = new ConcurrentHashMap<>();
    private volatile long purgedAt;

    AdaptiveLimits(Clock clock) {
        this.clock = clock;
        purgedAt = clock.nanos();
    }

    @Override
    public int applyAsInt(Counter counter) {
        return of(counter).limit();
    }

    AdaptiveLimit of(Counter counter) {
        AdaptiveLimit known = limits.get(counter);
        if (known != null) {
            return known;
        }
        Counter owner = hasRoomFor(counter) ? counter : new Counter(counter.bucket(), OTHERS, counter.shadow(), null);
        return limits.computeIfAbsent(owner, same -> new AdaptiveLimit(clock));
    }

    private boolean hasRoomFor(Counter counter) {
        if (limits.size() >= MOST && clock.nanos() - purgedAt >= PURGE_EVERY_NANOS) {
            purgedAt = clock.nanos();
            limits.values().removeIf(limit -> limit.idleNanos() >= IDLE_NANOS);
        }
        // Shadow rules get half the room at most, so they cannot take it all from enforced ones.
        return limits.size() < (counter.shadow() ? MOST / 2 : MOST)
                && counter.key().values().stream().mapToInt(String::length).sum() <= LONGEST_KEY;
    }

    OptionalInt total(String bucket) {
        return limits.entrySet().stream()
                .filter(entry -> entry.getKey().bucket().equals(bucket))
                .mapToInt(entry -> entry.getValue().limit())
                .reduce(Integer::sum);
    }

    /** Tells the limits among these claims that they denied a request. */
    void denied(Claims claims, List<Standing> denials) {
        for (Standing denial : denials) {
            if (denial.claim() instanceof Claim.Slot slot && claims.isAdaptive(slot)) {
                of(slot.counter()).denied();
            }
        }
    }

    /** Gives a sample to each adaptive limit of which the request holds a slot. */
    void sample(Claims claims, Holdings holdings, long latencyNanos, boolean answered) {
        for (Standing standing : holdings.standings()) {
            if (standing.claim() instanceof Claim.Slot slot && claims.isAdaptive(slot)) {
                of(slot.counter()).sample(latencyNanos, slot.limit() - standing.remaining(), answered);
            }
        }
    }
}
