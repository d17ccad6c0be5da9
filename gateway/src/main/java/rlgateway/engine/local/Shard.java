package rlgateway.engine.local;

import static rlgateway.engine.local.Rows.NONE;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import rlgateway.engine.Claim;
import rlgateway.engine.Micros;
import rlgateway.engine.Standing;

/** The tokens and slots of a 64th of all keys. Callers hold {@link #lock}. */
final class Shard {
    /** 64 shards, so that the set of those a verdict needs is one {@code long}. */
    static final int BITS = 6;

    static final int COUNT = 1 << BITS;

    final ReentrantLock lock = new ReentrantLock();
    final KeyTable table;

    /** Only keys that hold a slot are here, so the requests in flight bound it, and nothing is ever evicted. */
    private final Map<Fingerprint, Integer> slots = new HashMap<>();

    Shard(AtomicInteger keys) {
        table = new KeyTable(keys);
    }

    boolean hasTokens(Fingerprint key, Claim.Tokens claim, long now) {
        int row = table.find(key);
        return claim.cost()
                <= claim.rate().limit() - (row == NONE ? 0 : table.windows().used(row, now));
    }

    /** How the claim stands while nothing is spent for it. */
    Standing standing(Fingerprint key, Claim.Tokens claim, long now) {
        int row = table.find(key);
        return row == NONE
                ? new Standing(
                        claim, claim.cost() > claim.rate().limit(), claim.rate().limit(), 0, 0, 0)
                : standing(row, claim, claim.cost(), now);
    }

    /** Spends without a check. */
    Standing spend(Fingerprint key, Claim.Tokens claim, long tokens, long now) {
        if (tokens == 0) {
            return standing(key, claim, now);
        }
        int row = table.find(key);
        if (row == NONE) {
            row = table.insert(key, Micros.ofMillis(claim.rate().windowMillis()), now);
        }
        table.windows().spend(row, tokens, claim.rate().limit(), now);
        return standing(row, claim, 0, now);
    }

    private Standing standing(int row, Claim.Tokens claim, long wanted, long now) {
        Windows windows = table.windows();
        long left = claim.rate().limit() - windows.used(row, now);
        boolean denied = wanted > left;
        return new Standing(
                claim,
                denied,
                Math.max(0, left),
                Micros.toMillis(windows.untilReturned(row, 1, now)),
                denied ? Micros.toMillis(windows.untilReturned(row, wanted - left, now)) : 0,
                0);
    }

    void refund(Fingerprint key, long tokens, long spentAt, long now) {
        int row = table.find(key);
        if (row != NONE) {
            table.windows().refund(row, tokens, spentAt);
            if (table.windows().used(row, now) == 0) {
                table.remove(row);
            }
        }
    }

    /** @return whether the key was there */
    boolean forget(Fingerprint key) {
        int row = table.find(key);
        if (row != NONE) {
            table.remove(row);
        }
        return row != NONE;
    }

    int slotsHeld(Fingerprint key) {
        return slots.getOrDefault(key, 0);
    }

    /** @return how many the key holds now */
    int takeSlot(Fingerprint key) {
        return slots.merge(key, 1, Integer::sum);
    }

    void freeSlot(Fingerprint key) {
        slots.computeIfPresent(key, (same, held) -> held == 1 ? null : held - 1);
    }
}
