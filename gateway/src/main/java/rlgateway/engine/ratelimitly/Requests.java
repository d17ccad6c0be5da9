package rlgateway.engine.ratelimitly;

import java.time.Duration;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;
import rlgateway.client.Bucket;
import rlgateway.client.Guard;
import rlgateway.client.Request;
import rlgateway.client.Resource;
import rlgateway.client.Tracker;
import rlgateway.engine.Claim;
import rlgateway.engine.Counter;
import rlgateway.rules.Octets;
import rlgateway.rules.Rate;

/** Turns one worker's claims into the client's requests, keeping buckets and trackers so that IDs are hashed once. */
final class Requests {
    /** A power of two. Each key has one slot and simply replaces what is there, so a flood of keys costs only hashing. */
    private static final int BUCKET_SLOTS = 8192;
    /** Keys may be as long as a header, and the cache's memory must not follow them. */
    private static final int LONGEST_CACHED_NAME = 256;
    /** Every reload brings new tracker objects, so the cache is emptied now and then. */
    private static final int MOST_TRACKERS = 4096;

    private final @Nullable Cached[] buckets = new Cached[BUCKET_SLOTS];
    private final IdentityHashMap<rlgateway.rules.Tracker, Tracker> trackers = new IdentityHashMap<>();

    private record Cached(Counter counter, Rate rate, Bucket bucket) {}

    Request of(List<Claim> claims, String label) {
        var resources = new ArrayList<Resource>(claims.size());
        var guards = new ArrayList<Guard>();
        for (Claim claim : claims) {
            if (claim instanceof Claim.Tokens tokens) {
                resources.add(bucket(tokens.counter(), tokens.rate()).tokens(Math.toIntExact(tokens.cost())));
            } else if (claim instanceof Claim.Guard guard) {
                guards.add(tracker(guard.tracker()).below(Duration.ofMillis(guard.thresholdMillis())));
            } else {
                throw new IllegalArgumentException(
                        "Ratelimitly holds no slots, so " + claim.rule() + " needs scope = local");
            }
        }
        return new Request(resources, guards, label);
    }

    Tracker tracker(rlgateway.rules.Tracker rule) {
        if (trackers.size() > MOST_TRACKERS) {
            trackers.clear();
        }
        return trackers.computeIfAbsent(
                rule,
                fresh -> Tracker.named(Octets.bytes(fresh.wireName()))
                        .withTtl(fresh.ttl())
                        .withMaxSamples(fresh.maxSamples())
                        .withMinSamples(fresh.minSamples())
                        .withBufferSize(fresh.bufferSize()));
    }

    private Bucket bucket(Counter counter, Rate rate) {
        // The multiplier spreads keys that differ only in their last characters, as addresses do.
        int slot = (counter.hashCode() * 0x9E3779B9) >>> Integer.numberOfLeadingZeros(BUCKET_SLOTS - 1);
        Cached cached = buckets[slot];
        if (cached != null && cached.rate().equals(rate) && cached.counter().equals(counter)) {
            return cached.bucket();
        }
        byte[] name = WireNames.of(counter);
        Bucket bucket = Bucket.of(name, rate.limit(), Duration.ofMillis(rate.windowMillis()));
        if (name.length <= LONGEST_CACHED_NAME && isShort(counter.key().values())) {
            buckets[slot] = new Cached(counter, rate, bucket);
        }
        return bucket;
    }

    private static boolean isShort(List<String> values) {
        return values.stream().allMatch(value -> value.length() <= LONGEST_CACHED_NAME);
    }
}
