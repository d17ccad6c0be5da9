package rlgateway.admission;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;
import rlgateway.engine.Engine;
import rlgateway.engine.EngineError;
import rlgateway.engine.Standing;
import rlgateway.rules.Request;
import rlgateway.rules.Scope;

/**
 * Puts a request's shadow rules to the engines once its real decision is in. The request does not wait for them, so
 * what happens to it meanwhile is noted and applied when their verdict comes.
 */
final class ShadowRun implements Attempt.Listener {
    private final Admission admission;
    private final Claims claims;
    private final Attempt attempt;
    private final List<Runnable> afterVerdict = new ArrayList<>(2);
    private List<String> deniedBy = List.of();
    private @Nullable EngineError engineError;
    private boolean pending;

    private ShadowRun(Admission admission, Claims claims) {
        this.admission = admission;
        this.claims = claims;
        attempt = new Attempt(admission, claims, Asker.DIRECT, true, this);
    }

    /** Null if no shadow rule applies. */
    static @Nullable ShadowRun of(Admission admission, Request request, Claims enforced) {
        if (!enforced.skippedOthers()) {
            return null;
        }
        Claims claims = new Claims(request, true, admission.shared.adaptiveLimits);
        return claims.isEmpty() ? null : new ShadowRun(admission, claims);
    }

    Claims claims() {
        return claims;
    }

    @Nullable
    EngineError engineError() {
        return engineError;
    }

    /** @param proceeds false if the request is refused anyway, and so, as under enforced rules, must spend nothing */
    void start(boolean proceeds, String label) {
        Engine remote = admission.remote;
        if (!proceeds) {
            if (remote != null
                    && !remote.canCancel()
                    && !claims.in(Scope.ENGINE).isEmpty()) {
                return;
            }
            afterVerdict.add(attempt.holdings()::cancel);
        }
        pending = true;
        attempt.start(label);
    }

    @Override
    public void decided(Decision decision, List<Standing> denials) {
        deniedBy = decision.deniedBy();
        engineError = decision.engineError();
        admission.shared.adaptiveLimits.denied(claims, denials);
        catchUp();
    }

    @Override
    public void faulted(RuntimeException fault) {
        admission.shared.events.error("shadow_fault", "type", fault.getClass().getName());
        catchUp();
    }

    private void catchUp() {
        pending = false;
        afterVerdict.forEach(Runnable::run);
    }

    void correct(String bucket, LongUnaryOperator used) {
        whenDecided(() -> attempt.holdings().correct(bucket, used));
    }

    void sample(long latencyNanos, boolean answered) {
        whenDecided(() -> admission.shared.adaptiveLimits.sample(claims, attempt.holdings(), latencyNanos, answered));
    }

    void finish(Consumer<List<String>> then) {
        whenDecided(() -> {
            attempt.holdings().release();
            then.accept(deniedBy);
        });
    }

    private void whenDecided(Runnable step) {
        if (pending) {
            afterVerdict.add(step);
        } else {
            step.run();
        }
    }
}
