package rlgateway.engine.ratelimitly;

import io.vertx.core.Handler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import rlgateway.client.Call;
import rlgateway.client.RatelimitlyClient;
import rlgateway.client.Result;
import rlgateway.engine.Cancellable;
import rlgateway.engine.Claim;
import rlgateway.engine.Counter;
import rlgateway.engine.Engine;
import rlgateway.engine.EngineError;
import rlgateway.engine.Measurement;
import rlgateway.engine.Permit;
import rlgateway.engine.Standing;
import rlgateway.engine.Verdict;
import rlgateway.rules.Events;
import rlgateway.rules.Rate;
import rlgateway.rules.Tracker;

/** One worker's use of Ratelimitly. The service cannot take tokens back, so its permits hold nothing. */
final class RatelimitlyEngine implements Engine {
    private final Supplier<RatelimitlyClient> newClient;
    private final Events events;
    private final Requests requests = new Requests();
    private @Nullable RatelimitlyClient client;
    private boolean closed;
    private long lastServerId;
    private String lastServerText = "0";

    RatelimitlyEngine(Supplier<RatelimitlyClient> newClient, Events events) {
        this.newClient = newClient;
        this.events = events;
    }

    @Override
    public Cancellable decide(List<Claim> claims, String label, Consumer<Verdict> answer) {
        if (closed) {
            answer.accept(new Verdict.Undecided(EngineError.IO));
            return Cancellable.DONE;
        }
        var question = new Question(claims, answer);
        question.call = client().request(requests.of(claims, label), question);
        return question;
    }

    @Override
    public Measurement measure(Tracker tracker) {
        return new Sample(tracker);
    }

    @Override
    public boolean canCancel() {
        return false;
    }

    /** The protocol has no way to forget a bucket. */
    @Override
    public void reset(Counter counter, Set<Long> windowsMillis, Consumer<Boolean> done) {
        done.accept(false);
    }

    @Override
    public void close(Runnable whenClosed) {
        closed = true;
        if (client == null) {
            whenClosed.run();
        } else {
            var unused = client.closeAsync().thenRun(whenClosed);
        }
    }

    private RatelimitlyClient client() {
        if (client == null) {
            client = newClient.get();
        }
        return client;
    }

    private Verdict verdict(List<Claim> claims, Result result) {
        if (result instanceof Result.Failed failed) {
            events.warn("ratelimitly_no_decision", "cause", errorOf(failed).label(), "reason", failed.detail());
            return new Verdict.Undecided(errorOf(failed));
        }
        var decided = (Result.Decided) result;
        if (decided.serverId() != lastServerId) {
            lastServerId = decided.serverId();
            lastServerText = Long.toUnsignedString(lastServerId);
        }
        if (events.debugging()) {
            events.debug(
                    "ratelimitly_result",
                    "verdict",
                    result.isGranted() ? "allow" : "deny",
                    "server_id",
                    lastServerText);
        }
        return result.isGranted()
                ? new Verdict.Allowed(Permit.NONE, standings(claims, decided), lastServerText)
                : new Verdict.Denied(standings(claims, decided), lastServerText);
    }

    private static EngineError errorOf(Result.Failed failed) {
        return switch (failed.cause()) {
            case DNS -> EngineError.DNS;
            case TIMEOUT -> EngineError.TIMEOUT;
            case IO, CANCELLED -> EngineError.IO;
            case PROTOCOL, INVALID -> EngineError.PROTOCOL;
        };
    }

    private static List<Standing> standings(List<Claim> claims, Result.Decided decided) {
        var standings = new ArrayList<Standing>(claims.size());
        int resources = 0;
        int guards = 0;
        for (Claim claim : claims) {
            if (claim instanceof Claim.Tokens tokens) {
                standings.add(standing(tokens, decided.resources().get(resources++)));
            } else {
                Result.Reading reading = decided.guards().get(guards++);
                standings.add(new Standing(claim, !reading.passed(), 0, 0, 0, reading.latencyMillis()));
            }
        }
        return standings;
    }

    /** The service tells no times. A retry assumes that tokens return evenly; a reset is at most a window away. */
    private static Standing standing(Claim.Tokens claim, Result.Usage usage) {
        Rate rate = claim.rate();
        boolean denied = usage.deficit() > 0;
        long retry = (rate.windowMillis() * usage.deficit() + rate.limit() - 1) / rate.limit();
        long remaining = Math.max(0, rate.limit() - usage.actualRate());
        return new Standing(claim, denied, remaining, denied ? retry : rate.windowMillis(), retry, 0);
    }

    private final class Question implements Handler<Result>, Cancellable {
        private final List<Claim> claims;
        private final Consumer<Verdict> answer;
        private @Nullable Call call;
        private boolean cancelled;

        Question(List<Claim> claims, Consumer<Verdict> answer) {
            this.claims = claims;
            this.answer = answer;
        }

        @Override
        public void handle(Result result) {
            if (!cancelled) {
                answer.accept(verdict(claims, result));
            }
        }

        @Override
        public void cancel() {
            cancelled = true;
            if (call != null) {
                call.cancel();
            }
        }
    }

    /** The protocol carries only finished samples, so a request that is still waiting tells the guards nothing. */
    private final class Sample implements Measurement {
        private final Tracker tracker;
        private boolean ended;

        Sample(Tracker tracker) {
            this.tracker = tracker;
        }

        @Override
        public void waiting(long waitedNanos) {}

        @Override
        public void paused() {}

        @Override
        public void report(long latencyMillis) {
            if (!ended && !closed) {
                client().report(requests.tracker(tracker), Duration.ofMillis(latencyMillis));
            }
            ended = true;
        }

        @Override
        public void discard() {
            ended = true;
        }
    }
}
