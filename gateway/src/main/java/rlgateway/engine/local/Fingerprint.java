package rlgateway.engine.local;

import org.jspecify.annotations.Nullable;

/**
 * Stands for a counter, so that a key of any length takes 16 bytes and no credential is kept. The hash is keyed with a
 * secret of this process, so a client can neither share another's counter nor crowd one chain of a table.
 */
record Fingerprint(long high, long low) {
    /** One bit says whether the counter is a shadow rule's, which eviction must know. */
    Fingerprint inShadow(boolean shadow) {
        return new Fingerprint(shadow ? high | 1 : high & ~1L, low);
    }

    boolean shadow() {
        return (high & 1) != 0;
    }

    int shard() {
        return (int) (high >>> (Long.SIZE - Shard.BITS));
    }

    /** Written out, since the first call of a record's own takes tens of milliseconds, here under a shard's lock. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Fingerprint key && key.high == high && key.low == low;
    }

    @Override
    public int hashCode() {
        return (int) low;
    }
}
