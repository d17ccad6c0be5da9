package rlgateway.engine.local;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import rlgateway.engine.Clock;
import rlgateway.engine.Micros;
import rlgateway.rules.Events;

/**
 * Keeps the number of keys at {@code max-keys} by evicting the least-filled of a few, so that a flood of lightly used
 * keys neither resets a key that is at its limit nor locks new clients out.
 */
final class Evictor {
    private static final int SAMPLES = 8;

    /** Forgetting a full key breaks a limit, which is worth a longer search. */
    private static final int SAMPLES_WHILE_FULL = 64;

    /** A key with every entry in use, and its share of the table's chains. */
    static final int BUSY_KEY_BYTES =
            (Windows.FIELDS + (Windows.CELLS + 1) * Windows.ENTRY_FIELDS) * Long.BYTES + 4 * Integer.BYTES;

    private static final int MOST_BY_DEFAULT = 1_000_000;

    private final Shards shards;
    private final Clock clock;
    private final Events events;
    final LongAdder evictions = new LongAdder();
    final LongAdder fullEvictions = new LongAdder();
    volatile int maxKeys = auto(Runtime.getRuntime().maxMemory());

    Evictor(Shards shards, Clock clock, Events events) {
        this.shards = shards;
        this.clock = clock;
        this.events = events;
    }

    /** A million, or as many busy keys as half the heap holds. */
    static int auto(long heapBytes) {
        return (int) Math.min(MOST_BY_DEFAULT, heapBytes / 2 / BUSY_KEY_BYTES);
    }

    /**
     * Evicts what has just been added beyond the bound, and one more if a reload has lowered it.
     *
     * @param spared the keys just spent from: a new key is the least filled of all, and would never reach its limit
     */
    void makeRoom(@Nullable Fingerprint[] spared) {
        for (int turn = 0; turn <= spared.length && shards.keys() > maxKeys; turn++) {
            // Starting in the shard that grew keeps the shards even.
            Fingerprint added = spared[turn % spared.length];
            if (added != null) {
                evictOne(added, Arrays.asList(spared));
            }
        }
    }

    /** Comes down to a bound that a reload has lowered. */
    void trim() {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        for (int excess = shards.keys() - maxKeys; excess > 0 && shards.keys() > maxKeys; excess--) {
            evictOne(new Fingerprint(random.nextLong(), 0).inShadow(false), List.of());
        }
    }

    private void evictOne(Fingerprint added, List<@Nullable Fingerprint> spared) {
        Search search = search(added, spared);
        if (!search.ranOutOfKeys()) {
            evictBest(search, added);
            return;
        }
        // Other workers may have moved every lighter key behind the search, so decide on a table that stands still.
        shards.lock(Shards.ALL);
        try {
            evictBest(search(added, spared), added);
        } finally {
            shards.unlock(Shards.ALL);
        }
    }

    private void evictBest(Search search, Fingerprint added) {
        Fingerprint victim = search.best;
        boolean harmless = victim != null && (victim.shadow() || search.bestFill == 0);
        if (added.shadow() && !harmless) {
            // A shadow rule never costs an enforced one its count.
            victim = added;
        }
        if (victim == null || !forget(victim) || (harmless && search.bestFill == 0)) {
            return;
        }
        evictions.increment();
        if (!victim.shadow() && search.bestFill >= 1) {
            fullEvictions.increment();
            events.warn("full_key_evicted", "max_keys", maxKeys, "hint", "raise engine.max-keys");
        }
    }

    private Search search(Fingerprint from, List<@Nullable Fingerprint> spared) {
        Search search = new Search(spared, Micros.now(clock));
        for (int step = 0; step < Shard.COUNT && search.wantsMore(); step++) {
            search.sample(shards.at(from.shard() + step));
        }
        return search;
    }

    private boolean forget(Fingerprint key) {
        Shard shard = shards.of(key);
        shard.lock.lock();
        try {
            return shards.keys() > maxKeys && shard.forget(key);
        } finally {
            shard.lock.unlock();
        }
    }

    /** Finds the key whose loss matters least: an expired one, a shadow rule's, the least filled, the soonest free. */
    private static final class Search {
        private final List<@Nullable Fingerprint> spared;
        private final long now;
        private int sampled;
        private double bestRank = Double.POSITIVE_INFINITY;
        private @Nullable Fingerprint best;
        private double bestFill = 1;

        Search(List<@Nullable Fingerprint> spared, long now) {
            this.spared = spared;
            this.now = now;
        }

        boolean wantsMore() {
            return bestFill > 0 && sampled < (bestRank < 1 ? SAMPLES : SAMPLES_WHILE_FULL);
        }

        /** Went through every shard, and met too few keys to conclude that all are full. */
        boolean ranOutOfKeys() {
            return bestRank >= 1 && sampled < SAMPLES_WHILE_FULL;
        }

        void sample(Shard shard) {
            shard.lock.lock();
            try {
                shard.table.scan(ThreadLocalRandom.current().nextInt(), row -> {
                    consider(shard.table, row);
                    return wantsMore();
                });
            } finally {
                shard.lock.unlock();
            }
        }

        private void consider(KeyTable table, int row) {
            Fingerprint key = table.keyOf(row);
            if (spared.contains(key)) {
                return;
            }
            sampled++;
            Windows windows = table.windows();
            double fill = windows.fill(row, now);
            double rank;
            if (fill == 0) {
                rank = Double.NEGATIVE_INFINITY;
            } else if (key.shadow()) {
                rank = -1 / fill;
            } else {
                rank = fill < 1 ? fill : 1 + windows.untilReturned(row, windows.used(row, now), now);
            }
            if (rank < bestRank) {
                bestRank = rank;
                bestFill = fill;
                best = key;
            }
        }
    }
}
