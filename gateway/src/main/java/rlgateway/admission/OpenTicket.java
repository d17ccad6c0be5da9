package rlgateway.admission;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import rlgateway.engine.Engine;
import rlgateway.engine.EngineError;
import rlgateway.engine.Standing;
import rlgateway.rules.Tracker;

/** Leads one request through admission. A part that the request's rules do not call for stays null. */
final class OpenTicket implements Ticket, Attempt.Listener {
    private final Admission admission;
    private final Claims claims;
    private final String label;
    private final @Nullable ShadowRun shadow;
    private @Nullable Consumer<Decision> answer;
    private @Nullable Consumer<RuntimeException> fault;
    private @Nullable Attempt attempt;
    private @Nullable Waiter waiter;
    private @Nullable Settlements settlements;
    private @Nullable Stopwatch stopwatch;
    private boolean waitingOnClient;
    private boolean owesAdaptiveSample;
    private boolean finished;

    OpenTicket(Admission admission, Claims claims, String label, @Nullable ShadowRun shadow) {
        this.admission = admission;
        this.claims = claims;
        this.label = label;
        this.shadow = shadow;
    }

    @Override
    public void decide(Consumer<Decision> answer, Consumer<RuntimeException> fault) {
        if (finished) {
            return;
        }
        this.answer = answer;
        this.fault = fault;
        if (claims.mayWait()) {
            waiter = new Waiter(admission, claims, () -> {
                claims.refresh(admission.shared.adaptiveLimits);
                attempt();
            });
        }
        attempt();
    }

    private void attempt() {
        attempt = new Attempt(admission, claims, waiter == null ? Asker.DIRECT : waiter.asker(), false, this);
        attempt.start(label);
    }

    @Override
    public void decided(Decision decision, List<Standing> denials) {
        if (claims.anyAdaptive()) {
            admission.shared.adaptiveLimits.denied(claims, denials);
        }
        if (waiter != null && waiter.holds(denials)) {
            return;
        }
        stopWaiting();
        if (decision.proceeds()) {
            expectSettlements();
        }
        if (shadow != null) {
            shadow.start(decision.proceeds(), label);
        }
        requireNonNull(answer).accept(decision);
    }

    @Override
    public void faulted(RuntimeException cause) {
        stopWaiting();
        requireNonNull(fault).accept(cause);
    }

    private void stopWaiting() {
        if (waiter != null) {
            waiter.leave();
        }
    }

    private void expectSettlements() {
        if (claims.settling().isEmpty()
                && (shadow == null || shadow.claims().settling().isEmpty())) {
            return;
        }
        settlements = new Settlements(admission.shared);
        settlements.expect(claims.settling(), requireNonNull(attempt).holdings()::correct);
        if (shadow != null) {
            settlements.expect(shadow.claims().settling(), shadow::correct);
        }
    }

    @Override
    public void forwarding() {
        List<Tracker> reports = claims.protection().reports();
        boolean adaptive =
                claims.anyAdaptive() || (shadow != null && shadow.claims().anyAdaptive());
        if (finished || stopwatch != null || (reports.isEmpty() && !adaptive)) {
            return;
        }
        owesAdaptiveSample = adaptive;
        Stopwatch watch = new Stopwatch(admission.scheduler);
        stopwatch = watch;
        for (Tracker tracker : reports) {
            // Any location may fall back on this process's own guards, which need recent samples by then.
            watch.add(tracker.measure(), admission.shared.local.measure(tracker));
            Engine keeper = admission.engineFor(tracker.scope());
            if (keeper != admission.shared.local) {
                watch.add(tracker.measure(), keeper.measure(tracker));
            }
        }
        watch.run(!waitingOnClient);
    }

    @Override
    public void waitingOnClient(boolean waiting) {
        waitingOnClient = waiting;
        if (stopwatch != null) {
            stopwatch.run(!waiting);
        }
    }

    @Override
    public void reached(Tracker.Measure point) {
        if (stopwatch != null) {
            sampleAdaptive(stopwatch, true);
            stopwatch.reached(point);
        }
    }

    @Override
    public void upstreamFailed() {
        if (stopwatch != null) {
            sampleAdaptive(stopwatch, false);
            stopwatch.reached(Tracker.Measure.COMPLETE);
        }
    }

    private void sampleAdaptive(Stopwatch watch, boolean answered) {
        if (owesAdaptiveSample) {
            owesAdaptiveSample = false;
            long nanos = watch.elapsedNanos();
            admission.shared.adaptiveLimits.sample(
                    claims, requireNonNull(attempt).holdings(), nanos, answered);
            if (shadow != null) {
                shadow.sample(nanos, answered);
            }
        }
    }

    @Override
    public void responded(int status, UnaryOperator<String> header) {
        if (settlements != null) {
            settlements.responded(status, header);
        }
    }

    @Override
    public List<String> jsonPointers() {
        return settlements == null ? List.of() : settlements.jsonPointers();
    }

    @Override
    public void found(String jsonPointer, long used) {
        if (settlements != null) {
            settlements.found(jsonPointer, used, true);
        }
    }

    @Override
    public void foundAtLeast(String jsonPointer, long used) {
        if (settlements != null) {
            settlements.found(jsonPointer, used, false);
        }
    }

    @Override
    public void finish(boolean sent, Consumer<List<String>> then) {
        if (finished) {
            return;
        }
        finished = true;
        try {
            stopWaiting();
            if (stopwatch != null) {
                owesAdaptiveSample &= sent;
                sampleAdaptive(stopwatch, false);
                stopwatch.discard();
            }
            if (settlements != null) {
                settlements.finish(sent);
            }
        } finally {
            release(then);
        }
    }

    @Override
    public @Nullable EngineError shadowError() {
        return shadow == null ? null : shadow.engineError();
    }

    private void release(Consumer<List<String>> then) {
        if (attempt != null) {
            attempt.abort();
            attempt.holdings().release();
        }
        if (shadow == null) {
            admission.ticketFinished();
            then.accept(List.of());
        } else {
            shadow.finish(deniedBy -> {
                admission.ticketFinished();
                then.accept(deniedBy);
            });
        }
    }
}
