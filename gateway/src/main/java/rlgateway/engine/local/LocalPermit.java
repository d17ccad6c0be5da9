package rlgateway.engine.local;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import rlgateway.engine.Cancellable;
import rlgateway.engine.Claim;
import rlgateway.engine.Permit;
import rlgateway.engine.Standing;
import rlgateway.engine.Verdict;

/** One request's claims: takes all of them or none, and gives back what it took. One thread uses it at a time. */
final class LocalPermit implements Permit {
    /** Far above any limit, yet an upstream's wildest figures cannot overflow a count. */
    private static final long MOST_DEBT = 1L << 46;

    private final LocalEngine engine;
    private final Shards shards;
    private final List<Claim> claims;

    /** Null for a guard. */
    private final @Nullable Fingerprint[] keys;

    private long shardSet;
    private long takenAt;
    private List<Cancellable> probes = List.of();
    private boolean holdsSlots;
    private boolean ended;

    LocalPermit(LocalEngine engine, List<Claim> claims) {
        this.engine = engine;
        this.shards = engine.shards;
        this.claims = claims;
        keys = new Fingerprint[claims.size()];
        for (int at = 0; at < keys.length; at++) {
            Fingerprint key = shards.fingerprint(claims.get(at));
            keys[at] = key;
            shardSet |= key == null ? 0 : 1L << key.shard();
        }
    }

    Verdict take() {
        Standing[] standings = new Standing[keys.length];
        boolean allowed;
        shards.lock(shardSet);
        try {
            // Read under the locks, so that each window sees time only go forward.
            takenAt = engine.now();
            allowed = passGuards(countersHaveRoom(), standings);
            for (int at = 0; at < keys.length; at++) {
                Fingerprint key = keys[at];
                if (key != null) {
                    standings[at] = allowed ? take(key, claims.get(at)) : standing(key, claims.get(at));
                }
            }
        } finally {
            shards.unlock(shardSet);
        }
        if (!allowed) {
            probes.forEach(Cancellable::cancel);
            return new Verdict.Denied(Arrays.asList(standings), null);
        }
        engine.evictor.makeRoom(keys);
        return new Verdict.Allowed(this, Arrays.asList(standings), null);
    }

    private boolean countersHaveRoom() {
        for (int at = 0; at < keys.length; at++) {
            Fingerprint key = keys[at];
            if (key != null && !hasRoom(key, claims.get(at))) {
                return false;
            }
        }
        return true;
    }

    private boolean hasRoom(Fingerprint key, Claim claim) {
        return claim instanceof Claim.Tokens tokens
                ? shards.of(key).hasTokens(key, tokens, takenAt)
                : shards.of(key).slotsHeld(key) < ((Claim.Slot) claim).limit();
    }

    private boolean passGuards(boolean countersHaveRoom, Standing[] standings) {
        boolean allowed = countersHaveRoom;
        for (int at = 0; at < keys.length; at++) {
            if (claims.get(at) instanceof Claim.Guard guard) {
                TrackerState.Passage passage = engine.stateOf(guard.tracker()).pass(guard, allowed, takenAt);
                standings[at] = passage.standing();
                allowed &= !passage.standing().denied();
                if (passage.probe() != null) {
                    probes = new ArrayList<>(probes);
                    probes.add(passage.probe());
                }
            }
        }
        return allowed;
    }

    private Standing take(Fingerprint key, Claim claim) {
        if (claim instanceof Claim.Tokens tokens) {
            return shards.of(key).spend(key, tokens, tokens.cost(), takenAt);
        }
        holdsSlots = true;
        engine.slotsOf(claim.rule()).increment();
        return new Standing(
                claim,
                false,
                (long) ((Claim.Slot) claim).limit() - shards.of(key).takeSlot(key),
                0,
                0,
                0);
    }

    private Standing standing(Fingerprint key, Claim claim) {
        if (claim instanceof Claim.Tokens tokens) {
            return shards.of(key).standing(key, tokens, takenAt);
        }
        int left = ((Claim.Slot) claim).limit() - shards.of(key).slotsHeld(key);
        return new Standing(claim, left <= 0, Math.max(0, left), 0, 0, 0);
    }

    @Override
    public void cancel() {
        if (ended) {
            return;
        }
        for (Claim claim : claims) {
            if (claim instanceof Claim.Tokens tokens) {
                correct(tokens, 0);
            }
        }
        probes.forEach(Cancellable::cancel);
        release();
    }

    @Override
    public void correct(Claim.Tokens claim, long used) {
        if (ended || used == claim.cost()) {
            return;
        }
        Fingerprint key = requireNonNull(keys[claims.indexOf(claim)]);
        Shard shard = shards.of(key);
        shard.lock.lock();
        try {
            if (used < claim.cost()) {
                shard.refund(key, claim.cost() - used, takenAt, engine.now());
                return;
            }
            shard.spend(key, claim, Math.min(used - claim.cost(), MOST_DEBT), engine.now());
        } finally {
            shard.lock.unlock();
        }
        engine.evictor.makeRoom(keys);
    }

    @Override
    public void release() {
        ended = true;
        if (!holdsSlots) {
            return;
        }
        holdsSlots = false;
        shards.lock(shardSet);
        try {
            for (int at = 0; at < keys.length; at++) {
                Fingerprint key = keys[at];
                if (key != null && claims.get(at) instanceof Claim.Slot slot) {
                    shards.of(key).freeSlot(key);
                    engine.slotsOf(slot.rule()).decrement();
                }
            }
        } finally {
            shards.unlock(shardSet);
        }
    }
}
