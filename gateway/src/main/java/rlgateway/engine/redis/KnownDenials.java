package rlgateway.engine.redis;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import rlgateway.engine.Claim;
import rlgateway.engine.Clock;
import rlgateway.engine.Counter;
import rlgateway.engine.Micros;
import rlgateway.engine.Standing;

/**
 * One worker's memory of token claims that the store is sure to deny, so that a flood on a spent key costs the store
 * one question a second. A denial is not sure, and is not kept, while its tokens could still be given back.
 */
final class KnownDenials {
    private static final long LONGEST = TimeUnit.SECONDS.toMicros(1);
    /** With the bound on a key's length, this keeps a worker's memory to a few megabytes. */
    private static final int MAX_ENTRIES = 8192;

    private static final int MAX_KEY_LENGTH = 1024;

    private final Clock clock;
    private final AtomicLong resets;
    private final long cancelWithin;
    /** Oldest first. The counters are clients' text, and may be chosen to collide, so a hash code finds one at most. */
    private final Map<Integer, Denial> denials = new LinkedHashMap<>();

    private record Denial(Claim.Tokens claim, long epoch, long until, long remaining, long resetAt, long retryAt) {}

    /** @param resets counts the resets of the whole process; each ends all that any worker knew before it */
    KnownDenials(Clock clock, AtomicLong resets, Duration timeout) {
        this.clock = clock;
        this.resets = resets;
        // A reservation is cancelled once the rest of its request is decided: two calls, each within the timeout.
        this.cancelWithin = 2 * Micros.ofMillis(timeout.toMillis());
    }

    long epoch() {
        return resets.get();
    }

    long now() {
        return Micros.now(clock);
    }

    void newEpoch() {
        resets.incrementAndGet();
    }

    /** Times are in microseconds, as the script gave them. */
    void remember(
            Claim.Tokens claim, long epoch, long askedAt, long sinceLastSpend, long remaining, long reset, long retry) {
        if (claim.provisional() || sinceLastSpend < cancelWithin || retry == 0 || isLong(claim.counter())) {
            return;
        }
        // The script ran between the question and now: trust ends by the earlier time, and clients wait by the later.
        long now = now();
        long until = askedAt + Math.min(reset, LONGEST);
        if (until > now) {
            forget(claim.counter());
            denials.put(
                    claim.counter().hashCode(), new Denial(claim, epoch, until, remaining, now + reset, now + retry));
            dropOldest(now);
        }
    }

    void forget(Counter counter) {
        if (!denials.isEmpty()) {
            denials.remove(counter.hashCode());
        }
    }

    @Nullable
    Standing find(Claim.Tokens claim) {
        if (denials.isEmpty()) {
            return null;
        }
        long now = now();
        Denial known = denials.get(claim.counter().hashCode());
        if (known == null || known.until <= now || known.epoch != epoch() || !known.claim.equals(claim)) {
            dropOldest(now);
            return null;
        }
        long reset = Micros.toMillis(known.resetAt - now);
        return new Standing(claim, true, known.remaining, reset, Micros.toMillis(known.retryAt - now), 0);
    }

    private void dropOldest(long now) {
        var oldestFirst = denials.values().iterator();
        if (oldestFirst.next().until <= now || denials.size() > MAX_ENTRIES) {
            oldestFirst.remove();
        }
    }

    private static boolean isLong(Counter counter) {
        return counter.key().values().stream().mapToInt(String::length).sum() > MAX_KEY_LENGTH;
    }
}
