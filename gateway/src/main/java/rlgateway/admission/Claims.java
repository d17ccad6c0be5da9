package rlgateway.admission;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import rlgateway.engine.Claim;
import rlgateway.engine.Counter;
import rlgateway.rules.Bucket;
import rlgateway.rules.Guard;
import rlgateway.rules.Key;
import rlgateway.rules.Protection;
import rlgateway.rules.Rate;
import rlgateway.rules.Request;
import rlgateway.rules.Scope;
import rlgateway.rules.Template;

/** What the enforced rules, or the shadow rules, of its location ask of one request. */
public final class Claims {
    private final Protection protection;
    private final List<Claim> all = new ArrayList<>(2);
    private List<String> missingKeys = List.of();
    private List<String> adaptive = List.of();
    private List<Bucket> settling = List.of();
    private boolean anyLocalScope;
    private boolean mayWait;
    private boolean skippedOthers;

    /** For a matched request. An adaptive limit has the value that it starts with. */
    public static Claims enforced(Request request) {
        return new Claims(request, false, counter -> AdaptiveLimit.START);
    }

    /** Like {@link #enforced}, for the shadow rules. */
    public static Claims shadow(Request request) {
        return new Claims(request, true, counter -> AdaptiveLimit.START);
    }

    Claims(Request request, boolean shadow, ToIntFunction<Counter> adaptiveLimits) {
        protection = requireNonNull(request.location()).protection();
        for (int at = 0; at < protection.buckets().size(); at++) {
            Bucket bucket = protection.buckets().get(at);
            if (bucket.shadow() == shadow) {
                add(bucket, request, adaptiveLimits);
            } else {
                skippedOthers = true;
            }
        }
        for (int at = 0; at < protection.guards().size(); at++) {
            Guard guard = protection.guards().get(at);
            if (guard.shadow() == shadow) {
                add(guard, request);
            } else {
                skippedOthers = true;
            }
        }
    }

    private void add(Bucket bucket, Request request, ToIntFunction<Counter> adaptiveLimits) {
        Optional<Rate> rate = bucket.rate().valueFor(request);
        Optional<Long> cost = rate.isEmpty() ? Optional.empty() : bucket.cost().valueFor(request);
        Optional<Bucket.InFlight> inFlight = bucket.inFlight().valueFor(request);
        Counter counter = cost.isEmpty() && inFlight.isEmpty() ? null : counter(bucket, request);
        if (counter == null) {
            return;
        }
        anyLocalScope |= bucket.scope() == Scope.LOCAL;
        mayWait |= !bucket.maxWait().isZero();
        if (cost.isPresent()) {
            boolean settles = bucket.settlement() != null;
            all.add(new Claim.Tokens(counter, rate.orElseThrow(), cost.get(), settles || bucket.shadow()));
            settling = settles ? with(settling, bucket) : settling;
        }
        if (inFlight.orElse(null) instanceof Bucket.InFlight.Fixed fixed) {
            all.add(new Claim.Slot(counter, fixed.slots()));
        } else if (inFlight.isPresent()) {
            all.add(new Claim.Slot(counter, adaptiveLimits.applyAsInt(counter)));
            adaptive = with(adaptive, bucket.name());
            anyLocalScope = true;
        }
    }

    /** Null if the key is missing and the bucket skips or denies such a request. */
    private @Nullable Counter counter(Bucket bucket, Request request) {
        Key key = bucket.key().key(request);
        if (key != null) {
            Template wireName = bucket.wireName();
            return new Counter(
                    bucket.name(), key, bucket.shadow(), wireName == null ? null : wireName.renderAsNginx(request));
        }
        if (bucket.whenMissing() == Bucket.WhenMissing.ADDRESS) {
            // No wire name: it would be the same text for every client without a key.
            return new Counter(bucket.name(), Key.addressOf(request), bucket.shadow(), null);
        }
        if (bucket.whenMissing() == Bucket.WhenMissing.DENY) {
            missingKeys = with(missingKeys, bucket.name());
        }
        return null;
    }

    private void add(Guard guard, Request request) {
        Optional<Duration> threshold = guard.threshold().valueFor(request);
        if (threshold.isPresent()) {
            all.add(new Claim.Guard(
                    guard.name(), guard.tracker(), threshold.get().toMillis(), guard.shadow()));
            anyLocalScope |= guard.tracker().scope() == Scope.LOCAL;
        }
    }

    /** These lists are nearly always empty, and then cost nothing. */
    private static <T> List<T> with(List<T> list, T more) {
        List<T> longer = list.isEmpty() ? new ArrayList<>(2) : list;
        longer.add(more);
        return longer;
    }

    /** In the order of the rules, buckets first. A rule that is {@code off} or skipped for this request has none. */
    public List<Claim> all() {
        return all;
    }

    /** The buckets that deny this request because it lacks their key. */
    public List<String> missingKeys() {
        return missingKeys;
    }

    boolean isEmpty() {
        return all.isEmpty() && missingKeys.isEmpty();
    }

    /** Whether the location also has rules of the other kind, enforced or shadow. */
    boolean skippedOthers() {
        return skippedOthers;
    }

    Protection protection() {
        return protection;
    }

    boolean anyAdaptive() {
        return !adaptive.isEmpty();
    }

    boolean isAdaptive(Claim.Slot slot) {
        return adaptive.contains(slot.rule());
    }

    /** Brings the adaptive limits up to date, for a request that has waited. */
    void refresh(ToIntFunction<Counter> adaptiveLimits) {
        all.replaceAll(claim -> claim instanceof Claim.Slot slot && isAdaptive(slot)
                ? new Claim.Slot(slot.counter(), adaptiveLimits.applyAsInt(slot.counter()))
                : claim);
    }

    /** The buckets whose tokens the response may correct. */
    List<Bucket> settling() {
        return settling;
    }

    boolean mayWait() {
        return mayWait;
    }

    List<Claim> in(Scope scope) {
        if (!anyLocalScope) {
            return scope == Scope.ENGINE ? all : List.of();
        }
        List<Claim> chosen = new ArrayList<>(all.size());
        for (Claim claim : all) {
            if (scopeOf(claim) == scope) {
                chosen.add(claim);
            }
        }
        return chosen;
    }

    /** Where a claim is counted. */
    public Scope scopeOf(Claim claim) {
        if (claim instanceof Claim.Guard guard) {
            return guard.tracker().scope();
        }
        // Each process finds its own adaptive limit. Against a shared count, the one with the lowest would get nothing.
        return claim instanceof Claim.Slot slot && isAdaptive(slot)
                ? Scope.LOCAL
                : bucketOf(claim).scope();
    }

    Duration maxWait(Claim claim) {
        return claim instanceof Claim.Guard ? Duration.ZERO : bucketOf(claim).maxWait();
    }

    private Bucket bucketOf(Claim claim) {
        for (Bucket bucket : protection.buckets()) {
            if (bucket.name().equals(claim.rule())) {
                return bucket;
            }
        }
        throw new IllegalArgumentException("no bucket " + claim.rule());
    }
}
