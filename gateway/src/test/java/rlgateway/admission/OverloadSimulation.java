package rlgateway.admission;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import rlgateway.engine.Cancellable;
import rlgateway.engine.Clock;
import rlgateway.engine.local.LocalEngine;
import rlgateway.rules.Events;

/**
 * Open-loop arrivals at a backend with a fixed number of workers and an endless queue, which works on a request even
 * after its client has given up. One reply in twenty is fast and needs no worker.
 */
final class OverloadSimulation extends OnVirtualTime {
    /** @param goodput replies from a worker that came in time, as a part of what the workers can do */
    record Figures(double goodput, long p99Millis, double denied) {}

    private final Random random = new Random(1);
    private final List<Admission> gateways = new ArrayList<>(List.of(alone));
    private final Rules rules;
    private final Queue<Runnable> queue = new ArrayDeque<>();
    private final List<Long> latencies = new ArrayList<>();
    double serviceMillis = 50;
    ToDoubleFunction<Random> spread = random -> 1;
    private static final Duration PATIENCE = Duration.ofSeconds(2);
    int workers = 20;
    private int busy;
    private int denied;

    OverloadSimulation(Rules rules) {
        this.rules = rules;
    }

    /** Puts another process before the same backend, with a wall clock that is up to 25 ms off. */
    void addGateway() {
        long skew = random.nextLong(-25_000_000, 25_000_000);
        Clock clock = () -> time.nanos() + skew;
        gateways.add(new Admission(
                new SharedAdmission(new LocalEngine(clock, Events.NONE), clock, Events.NONE), time, null));
    }

    Figures run(double perSecond, int seconds) {
        latencies.clear();
        denied = 0;
        long end = time.nanos() + SECOND.toNanos() * seconds;
        while (time.nanos() < end) {
            time.advanceTo(time.nanos() + (long) (random.nextExponential() / perSecond * 1e9));
            arrive();
        }
        latencies.sort(null);
        return new Figures(
                latencies.size() / (seconds * workers * 1000 / serviceMillis),
                latencies.isEmpty() ? 0 : latencies.get(latencies.size() * 99 / 100) / 1_000_000,
                denied / (perSecond * seconds));
    }

    private void arrive() {
        Exchange exchange = begin(gateways.get(random.nextInt(gateways.size())), rules);
        if (!exchange.proceeds()) {
            denied++;
            exchange.finish();
            return;
        }
        exchange.ticket.forwarding();
        if (random.nextInt(20) == 0) {
            time.after(1_000_000, () -> exchange.respond(200, "").finish());
            return;
        }
        long start = time.nanos();
        Cancellable givingUp = time.after(PATIENCE.toNanos(), exchange::finish);
        queue.add(() -> {
            if (exchange.shadowDeniedBy == null) {
                givingUp.cancel();
                latencies.add(time.nanos() - start);
                exchange.respond(200, "").finish();
            }
        });
        work();
    }

    private void work() {
        while (busy < workers && !queue.isEmpty()) {
            Runnable reply = queue.remove();
            busy++;
            time.after((long) (serviceMillis * spread.applyAsDouble(random) * 1e6), () -> {
                busy--;
                reply.run();
                work();
            });
        }
    }
}
