package rlgateway.client;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import rlgateway.client.key.Dialect;
import rlgateway.client.wire.Id;

/**
 * A limit of so many tokens per window. Servers are not configured: all clients that state the same name, window and
 * limit share one count, and changing any of the three starts a new one. Immutable; keep it, for it caches its ID.
 */
public final class Bucket {
    private final byte[] name;
    private final long windowMillis;
    private final long limit;
    private @Nullable Derived derived;

    /** Its fields are final, so threads may share it without a lock. */
    private record Derived(Dialect dialect, Id id) {}

    private Bucket(byte[] name, Duration window, long limit) {
        this.name = name;
        this.windowMillis = Fields.millis("window", window, Long.MAX_VALUE);
        this.limit = Fields.within("limit", limit, 1, KeyLimits.MAX_FIELD);
    }

    public static Bucket of(String name, long limit, Duration window) {
        return new Bucket(name.getBytes(StandardCharsets.UTF_8), window, limit);
    }

    public static Bucket of(byte[] name, long limit, Duration window) {
        return new Bucket(name.clone(), window, limit);
    }

    public Resource tokens(int tokens) {
        return new Resource(this, tokens);
    }

    public long windowMillis() {
        return windowMillis;
    }

    public long limit() {
        return limit;
    }

    public Id id(Dialect dialect) {
        Derived known = derived;
        if (known == null || known.dialect() != dialect) {
            known = new Derived(dialect, Id.ofBucket(dialect, name, windowMillis, limit));
            derived = known;
        }
        return known.id();
    }
}
