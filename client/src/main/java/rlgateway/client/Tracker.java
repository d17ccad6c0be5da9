package rlgateway.client;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import rlgateway.client.key.Dialect;
import rlgateway.client.wire.Id;
import rlgateway.client.wire.Pdu.TrackerBlock;

/**
 * The recent latency of some service: the lowest of its latest samples. All clients that state the same name and
 * settings share it, and changing any of them starts an empty one. Immutable; keep it, for it caches its ID.
 */
public final class Tracker {
    private final byte[] name;
    private final long ttlMillis;
    private final long maxSamples;
    private final long minSamples;
    private final long bufferSize;
    private @Nullable Derived derived;

    /** Its fields are final, so threads may share it without a lock. */
    private record Derived(Dialect dialect, TrackerBlock block) {}

    private Tracker(byte[] name, long ttlMillis, long maxSamples, long minSamples, long bufferSize) {
        this.name = name;
        this.ttlMillis = ttlMillis;
        this.maxSamples = Fields.within("max samples", maxSamples, 1, KeyLimits.MAX_FIELD);
        this.minSamples = Fields.within("min samples", minSamples, 0, KeyLimits.MAX_FIELD);
        this.bufferSize = Fields.within("buffer size", bufferSize, 1, KeyLimits.MAX_FIELD);
    }

    /** With a TTL of 30 s, at most 128 and at least 8 samples, and a buffer size of 32. */
    public static Tracker named(String name) {
        return named(name.getBytes(StandardCharsets.UTF_8));
    }

    public static Tracker named(byte[] name) {
        return new Tracker(name.clone(), 30_000, 128, 8, 32);
    }

    /** How long a sample counts. */
    public Tracker withTtl(Duration ttl) {
        return new Tracker(name, Fields.millis("ttl", ttl, KeyLimits.MAX_FIELD), maxSamples, minSamples, bufferSize);
    }

    /** How many of the latest samples count. */
    public Tracker withMaxSamples(long maxSamples) {
        return new Tracker(name, ttlMillis, maxSamples, minSamples, bufferSize);
    }

    /** With fewer samples than this, the latency reads as 0 and every guard passes. */
    public Tracker withMinSamples(long minSamples) {
        return new Tracker(name, ttlMillis, maxSamples, minSamples, bufferSize);
    }

    /** How many samples the server stores. Only classic keys use it. */
    public Tracker withBufferSize(long bufferSize) {
        return new Tracker(name, ttlMillis, maxSamples, minSamples, bufferSize);
    }

    public Guard below(Duration threshold) {
        return new Guard(this, threshold);
    }

    public Id id(Dialect dialect) {
        return block(dialect).id();
    }

    long bufferSize() {
        return bufferSize;
    }

    TrackerBlock block(Dialect dialect) {
        Derived known = derived;
        if (known == null || known.dialect() != dialect) {
            Id id = Id.ofTracker(dialect, name, ttlMillis, maxSamples, bufferSize, minSamples);
            known = new Derived(dialect, new TrackerBlock(id, ttlMillis, maxSamples, bufferSize, minSamples));
            derived = known;
        }
        return known.block();
    }
}
