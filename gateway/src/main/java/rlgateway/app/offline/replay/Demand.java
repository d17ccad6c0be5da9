package rlgateway.app.offline.replay;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import rlgateway.admission.Claims;
import rlgateway.admission.VirtualScheduler;
import rlgateway.app.offline.Answer;
import rlgateway.engine.Claim;
import rlgateway.engine.Verdict;
import rlgateway.engine.local.LocalEngine;
import rlgateway.rules.Bucket;
import rlgateway.rules.Events;
import rlgateway.rules.Rate;
import rlgateway.rules.Request;

/**
 * Counts what each key asks of each bucket as if there were no limit, since use under a limit never shows above it. Only
 * the second thread touches the clock, the engine and the peaks.
 */
final class Demand {
    private static final long NO_LIMIT = 1L << 44;
    /** Leaves the greater part of the heap to the gateway that is being played. */
    private static final int SHARE_OF_KEYS = 3;

    private static final int MOST_UNDER_WAY = 200_000;

    private final VirtualScheduler clock = new VirtualScheduler();
    private final SecondThread thread;
    private final PeakUse peaks;
    private final LocalEngine engine;

    Demand(SecondThread thread, PeakUse peaks) {
        this.thread = thread;
        this.peaks = peaks;
        engine = new LocalEngine(clock, Events.NONE);
        engine.maxKeys(Optional.of(engine.statistics().maxKeys() / SHARE_OF_KEYS));
    }

    void add(Request request, Logged logged, long nanos) {
        thread.execute(logged.size(), () -> clock.advanceTo(nanos));
        Answer answer = logged.answer();
        List<Bucket> buckets = requireNonNull(request.location()).protection().buckets();
        boolean anyShadow = false;
        for (Bucket bucket : buckets) {
            anyShadow |= bucket.shadow();
        }
        add(Claims.enforced(request), buckets, request, answer);
        if (anyShadow) {
            add(Claims.shadow(request), buckets, request, answer);
        }
    }

    private void add(Claims claims, List<Bucket> buckets, Request request, Answer answer) {
        for (Claim claim : claims.all()) {
            for (Bucket bucket : buckets) {
                if (!bucket.name().equals(claim.rule())) {
                    continue;
                }
                if (claim instanceof Claim.Tokens tokens) {
                    thread.execute(0, () -> spend(bucket, tokens, answer));
                } else if (claim instanceof Claim.Slot slot) {
                    Bucket.InFlight limit = bucket.inFlight().valueFor(request).orElseThrow();
                    thread.execute(0, () -> hold(bucket, slot, limit, answer));
                }
            }
        }
    }

    private void spend(Bucket bucket, Claim.Tokens claim, Answer answer) {
        Bucket.Settlement terms = bucket.settlement();
        if (terms == null || answer.status() == Answer.UNKNOWN || !terms.refunds(answer.status())) {
            Rate unlimited = new Rate(NO_LIMIT, claim.rate().windowMillis());
            engine.decide(List.of(new Claim.Tokens(claim.counter(), unlimited, claim.cost())), "", verdict -> {
                if (verdict instanceof Verdict.Allowed allowed) {
                    long used = NO_LIMIT - allowed.standings().get(0).remaining();
                    peaks.of(bucket, claim.rate()).add(claim.counter(), used);
                }
            });
        }
    }

    private void hold(Bucket bucket, Claim.Slot claim, Bucket.InFlight limit, Answer answer) {
        engine.decide(List.of(new Claim.Slot(claim.counter(), Integer.MAX_VALUE)), "", verdict -> {
            if (verdict instanceof Verdict.Allowed allowed) {
                long held = Integer.MAX_VALUE - allowed.standings().get(0).remaining();
                peaks.of(bucket, limit).add(claim.counter(), held);
                if (answer.millis() == 0 || clock.pendingTasks() >= MOST_UNDER_WAY) {
                    allowed.permit().release();
                } else {
                    clock.after(TimeUnit.MILLISECONDS.toNanos(answer.millis()), allowed.permit()::release);
                }
            }
        });
    }
}
