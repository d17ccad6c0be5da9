package rlgateway.admission;

import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import rlgateway.engine.Claim;
import rlgateway.engine.Engine;
import rlgateway.engine.Scheduler;
import rlgateway.engine.Verdict;
import rlgateway.rules.Refusal;
import rlgateway.rules.Request;
import rlgateway.rules.Scope;
import rlgateway.rules.Template;

/** One worker's way to the engines. It serves any configuration with the same engine settings, on that worker only. */
public final class Admission {
    private static final int LABEL_BYTES = 256;

    final SharedAdmission shared;
    final Scheduler scheduler;
    final @Nullable Engine remote;
    final Breaker breaker;
    private int openTickets;
    private @Nullable Runnable whenIdle;

    /** @param remote this worker's client of the configured engine; null if that is the local one */
    public Admission(SharedAdmission shared, Scheduler scheduler, @Nullable Engine remote) {
        this.shared = shared;
        this.scheduler = scheduler;
        this.remote = remote;
        this.breaker = shared.breaker();
    }

    /**
     * Reads all that the rules need from a matched request. The ticket must be finished.
     *
     * @throws Refusal if what an enforced rule reads is repeated with different values
     */
    public Ticket ticket(Request request) throws Refusal {
        Claims claims = new Claims(request, false, shared.adaptiveLimits);
        request.refuseIfAmbiguous();
        Template label = claims.protection().label();
        Ticket ticket = new OpenTicket(
                this,
                claims,
                remote == null || label == null ? "" : cut(label.render(request)),
                ShadowRun.of(this, request, claims));
        openTickets++;
        return ticket;
    }

    /** The engine that keeps the rules of this scope. */
    public Engine engineFor(Scope scope) {
        return scope == Scope.LOCAL || remote == null ? shared.local : remote;
    }

    /** Asks the configured engine even while the breaker is open. A valid verdict closes it; a failure leaves it be. */
    public void probe(List<Claim> claims, Consumer<Verdict> answer) {
        engineFor(Scope.ENGINE).decide(claims, "", verdict -> {
            if (!(verdict instanceof Verdict.Undecided)) {
                breaker.succeeded();
            }
            answer.accept(verdict);
        });
    }

    /** Closes the remote engine once every ticket has finished, since their verdicts, leases and reports need it. */
    public void retire(Runnable closed) {
        Engine engine = remote;
        whenIdle = engine == null ? closed : () -> engine.close(closed);
        closeIfIdle();
    }

    void ticketFinished() {
        openTickets--;
        closeIfIdle();
    }

    private void closeIfIdle() {
        Runnable close = whenIdle;
        if (close != null && openTickets == 0) {
            whenIdle = null;
            close.run();
        }
    }

    /** Cuts between characters, to what fits in UTF-8. */
    private static String cut(String label) {
        int end = 0;
        for (int bytes = 0; end < label.length(); ) {
            int point = label.codePointAt(end);
            bytes += point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
            if (bytes > LABEL_BYTES) {
                break;
            }
            end += Character.charCount(point);
        }
        return label.substring(0, end);
    }
}
