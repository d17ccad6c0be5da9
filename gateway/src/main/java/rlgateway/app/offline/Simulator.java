package rlgateway.app.offline;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import rlgateway.admission.Admission;
import rlgateway.admission.Decision;
import rlgateway.admission.SharedAdmission;
import rlgateway.admission.Ticket;
import rlgateway.admission.VirtualScheduler;
import rlgateway.engine.local.LocalEngine;
import rlgateway.engine.local.Statistics;
import rlgateway.rules.Action;
import rlgateway.rules.Bucket;
import rlgateway.rules.Events;
import rlgateway.rules.Location;
import rlgateway.rules.Outcome;
import rlgateway.rules.Refusal;
import rlgateway.rules.Request;
import rlgateway.rules.Tracker;
import rlgateway.rules.settings.Configuration;

/** One gateway on a virtual clock. The local engine stands in for whichever the configuration names. */
public final class Simulator {
    private static final int NO_CONTENT = 204;
    /** Bounds memory: beyond this many exchanges at once, further ones end at once. */
    private static final int MOST_UNDER_WAY = 200_000;

    /** Decides whether a request may use its location. */
    public interface AccessCheck {
        void check(Location location, Request request, Answer answer) throws Refusal;
    }

    private final VirtualScheduler clock = new VirtualScheduler();
    private final LocalEngine engine = new LocalEngine(clock, Events.NONE);
    private final Screening screening;
    private final AccessCheck access;
    private final Admission admission;
    private final @Nullable StandInEngine remote;

    /** @param outages whether {@link #engineDown} will be used */
    public Simulator(Configuration configuration, AccessCheck access, boolean outages) {
        this.screening = new Screening(configuration);
        this.access = access;
        engine.maxKeys(configuration.engine().maxKeys());
        SharedAdmission shared = new SharedAdmission(engine, clock, Events.NONE);
        shared.configure(configuration.engine());
        remote = outages ? new StandInEngine(new LocalEngine(clock, Events.NONE)) : null;
        admission = new Admission(shared, clock, remote);
    }

    public VirtualScheduler clock() {
        return clock;
    }

    public Statistics statistics() {
        return engine.statistics();
    }

    public void engineDown(boolean down) {
        requireNonNull(remote).down(down);
    }

    /**
     * Starts an exchange now. It ends, and {@code ended} is called, once the clock has moved far enough.
     *
     * @return the request, if it came to admission
     */
    public @Nullable Request start(Visit visit, Answer answer, Consumer<Result> ended) {
        Request request = null;
        try {
            request = screening.identify(visit);
            Location location = screening.match(request);
            if (location == null) {
                ended.accept(new Result(request, null, Outcome.UNPROTECTED, NO_CONTENT, List.of(), 0));
                return null;
            }
            access.check(location, request, answer);
            new Exchange(request, location, admission.ticket(request), answer, ended).start();
            return request;
        } catch (Refusal refusal) {
            ended.accept(new Result(request, null, Outcome.REFUSED, refusal.status(), List.of(), 0));
            return null;
        }
    }

    private final class Exchange {
        private final Request request;
        private final Location location;
        private final Ticket ticket;
        private final Answer answer;
        private final Consumer<Result> ended;
        private final long arrived = clock.nanos();
        private long waitedMillis;

        Exchange(Request request, Location location, Ticket ticket, Answer answer, Consumer<Result> ended) {
            this.request = request;
            this.location = location;
            this.ticket = ticket;
            this.answer = answer;
            this.ended = ended;
        }

        void start() {
            ticket.decide(this::decided, fault -> {
                throw fault;
            });
        }

        private void decided(Decision decision) {
            waitedMillis = TimeUnit.NANOSECONDS.toMillis(clock.nanos() - arrived);
            if (!decision.proceeds()) {
                finish(
                        decision,
                        decision.deniedBy().isEmpty()
                                ? location.protection().failStatus()
                                : location.presentation().deny().status());
            } else if (location.action() instanceof Action.Respond respond) {
                respond(decision, respond.reply().status());
            } else {
                ticket.forwarding();
                if (answer.millis() == 0 || !timeMatters() || clock.pendingTasks() >= MOST_UNDER_WAY) {
                    respond(decision, answer.status());
                } else {
                    clock.after(
                            TimeUnit.MILLISECONDS.toNanos(answer.millis()), () -> respond(decision, answer.status()));
                }
            }
        }

        /** Plain rates are done with a request once it is admitted. */
        private boolean timeMatters() {
            for (Bucket bucket : location.protection().buckets()) {
                if (bucket.settlement() != null
                        || bucket.inFlight().cases() != null
                        || bucket.inFlight().fallback().isPresent()) {
                    return true;
                }
            }
            return !location.protection().reports().isEmpty();
        }

        private void respond(Decision decision, int status) {
            ticket.reached(Tracker.Measure.COMPLETE);
            if (status != Answer.UNKNOWN) {
                ticket.responded(status, header -> answer.used() < 0 ? "" : Long.toString(answer.used()));
                ticket.jsonPointers().forEach(pointer -> ticket.found(pointer, answer.used()));
            }
            finish(decision, status);
        }

        private void finish(Decision decision, int status) {
            ticket.finish(
                    decision.proceeds(),
                    shadow -> ended.accept(
                            new Result(request, decision, decision.outcome(), status, shadow, waitedMillis)));
        }
    }
}
