package rlgateway.app.probe;

import io.vertx.core.Context;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import rlgateway.engine.Claim;
import rlgateway.engine.Counter;
import rlgateway.engine.Engine;
import rlgateway.engine.Verdict;
import rlgateway.rules.Key;
import rlgateway.rules.Rate;

/** Clients that each ask an engine again as soon as it has answered. They spend from a bucket of their own. */
final class Load {
    static final String BUCKET = "rl-gateway-probe";
    static final Rate NEVER_REACHED = new Rate(1_000_000_000, 1000);

    private final AtomicLong unasked;
    private final long endsAt;

    record Worker(Context context, Engine engine) {}

    /** The load ends at whichever of its two bounds comes first. */
    record Plan(int clients, long requests, Duration duration) {
        static Plan ofRequests(int clients, long requests) {
            return new Plan(clients, requests, Duration.ofDays(365));
        }
    }

    private Load(long requests, Duration duration) {
        unasked = new AtomicLong(requests);
        endsAt = System.nanoTime() + duration.toNanos();
    }

    /** Blocks until the load has ended. */
    static Tally run(List<Worker> workers, Plan plan) {
        var load = new Load(plan.requests(), plan.duration());
        var tallies = new ArrayList<Tally>();
        workers.forEach(worker -> tallies.add(new Tally()));
        var running = new ArrayList<CompletableFuture<Boolean>>();
        for (int i = 0; i < plan.clients(); i++) {
            int worker = i % workers.size();
            running.add(load.new Client(workers.get(worker), tallies.get(worker), Integer.toString(worker)).start());
        }
        running.forEach(CompletableFuture::join);
        var total = new Tally();
        tallies.forEach(total::addAll);
        return total;
    }

    private final class Client {
        private final Worker worker;
        private final Tally tally;
        private final List<Claim> claims;
        private final CompletableFuture<Boolean> done = new CompletableFuture<>();
        private long askedAt;

        Client(Worker worker, Tally tally, String key) {
            this.worker = worker;
            this.tally = tally;
            var counter = new Counter(BUCKET, new Key(List.of(key), false), false, null);
            this.claims = List.of(new Claim.Tokens(counter, NEVER_REACHED, 1));
        }

        CompletableFuture<Boolean> start() {
            askSoon();
            return done;
        }

        /** Through the loop, because an engine that answers at once would otherwise overflow the stack. */
        private void askSoon() {
            worker.context().runOnContext(turn -> {
                askedAt = System.nanoTime();
                if (askedAt - endsAt >= 0 || unasked.getAndDecrement() <= 0) {
                    done.complete(true);
                    return;
                }
                try {
                    worker.engine().decide(claims, BUCKET, this::answered);
                } catch (RuntimeException fault) {
                    done.completeExceptionally(fault);
                }
            });
        }

        private void answered(Verdict verdict) {
            tally.add(verdict, System.nanoTime() - askedAt);
            if (verdict instanceof Verdict.Allowed allowed) {
                allowed.permit().release();
            }
            askSoon();
        }
    }
}
