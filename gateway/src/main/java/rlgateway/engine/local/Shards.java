package rlgateway.engine.local;

import java.security.SecureRandom;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import rlgateway.engine.Claim;
import rlgateway.engine.Counter;

/** Says where each counter lives, and locks the shards of several together. */
final class Shards {
    /** The set of all shards. */
    static final long ALL = -1L;

    private final Shard[] shards = new Shard[Shard.COUNT];
    private final AtomicInteger keys = new AtomicInteger();
    private final long secret0;
    private final long secret1;

    Shards() {
        SecureRandom random = new SecureRandom();
        secret0 = random.nextLong();
        secret1 = random.nextLong();
        Arrays.setAll(shards, at -> new Shard(keys));
    }

    /** Null for a guard, which has no counter. */
    @Nullable
    Fingerprint fingerprint(Claim claim) {
        if (claim instanceof Claim.Tokens tokens) {
            return fingerprint(tokens.counter(), tokens.rate().windowMillis());
        }
        return claim instanceof Claim.Slot slot ? fingerprint(slot.counter(), 0) : null;
    }

    Fingerprint fingerprint(Counter counter, long windowMillis) {
        SipHash hash = new SipHash(secret0, secret1);
        counter.encode(hash);
        hash.accept(windowMillis);
        return hash.finish().inShadow(counter.shadow());
    }

    Shard of(Fingerprint key) {
        return shards[key.shard()];
    }

    Shard at(int index) {
        return shards[index % Shard.COUNT];
    }

    /** The number of windows in all shards. */
    int keys() {
        return keys.get();
    }

    /** Locks the shards whose bits are set. Every thread goes lowest first, so none can wait for another in a ring. */
    void lock(long set) {
        for (long left = set; left != 0; left &= left - 1) {
            shards[Long.numberOfTrailingZeros(left)].lock.lock();
        }
    }

    void unlock(long set) {
        for (long left = set; left != 0; left &= left - 1) {
            shards[Long.numberOfTrailingZeros(left)].lock.unlock();
        }
    }
}
