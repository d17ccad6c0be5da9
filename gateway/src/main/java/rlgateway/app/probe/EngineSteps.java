package rlgateway.app.probe;

import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.internal.VertxInternal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import rlgateway.app.EngineService;
import rlgateway.app.Workers;
import rlgateway.client.dns.DnsResolver;
import rlgateway.engine.Clock;
import rlgateway.engine.Engine;
import rlgateway.engine.local.LocalEngine;
import rlgateway.proxy.loop.EventLoopScheduler;
import rlgateway.rules.Events;
import rlgateway.rules.settings.EngineSettings;

/** The steps that every engine has. They use it exactly as the gateway's workers do. */
final class EngineSteps implements AutoCloseable {
    private static final long PATIENCE_SECONDS = 10;

    private final Checklist checklist;
    private final EngineService service;
    private final List<Load.Worker> workers = new ArrayList<>();
    private volatile String lastComplaint = "";

    EngineSteps(EngineSettings.Store store, DnsResolver resolver, Vertx vertx, int workerCount, Checklist checklist) {
        this.checklist = checklist;
        Events events = (level, name, fields) -> {
            if (level.compareTo(Events.Level.WARN) >= 0) {
                lastComplaint = "; " + name
                        + Stream.of(fields).map(field -> " " + field).collect(Collectors.joining());
            }
        };
        service = EngineService.start(store, new LocalEngine(Clock.SYSTEM, events), () -> resolver, events);
        for (int index = 0; index < workerCount; index++) {
            Context context = ((VertxInternal) vertx).createEventLoopContext();
            var worker = new Workers.Worker(index, context, new EventLoopScheduler(context));
            Engine engine = CompletableFuture.supplyAsync(
                            () -> service.engineFor().apply(worker), worker.scheduler()::execute)
                    .join();
            workers.add(new Load.Worker(context, engine));
        }
        awaitPatiently(service.ready());
    }

    /** The first call also connects and loads code, so only the second is timed. */
    boolean checkVerdict() {
        Load.run(workers, Load.Plan.ofRequests(workers.size(), workers.size()));
        Tally tally = Load.run(workers, Load.Plan.ofRequests(1, 1));
        if (tally.undecided() > 0) {
            checklist.fail("verdict", "no decision: " + errors(tally) + lastComplaint);
        } else {
            checklist.pass(
                    "verdict",
                    (tally.allowed() > 0 ? "allow" : "deny") + " in " + Checklist.millis(tally.percentile(1)));
        }
        return tally.undecided() == 0;
    }

    void measure(Load.Plan plan) {
        long start = System.nanoTime();
        Tally tally = Load.run(workers, plan);
        double seconds = (System.nanoTime() - start) / 1e9;
        String summary = String.format(
                Locale.ROOT,
                "%d requests from %d clients in %.2f s, %.0f verdicts/s: %d allowed, %d denied, %d without a decision",
                tally.decided() + tally.undecided(),
                plan.clients(),
                seconds,
                tally.decided() / seconds,
                tally.allowed(),
                tally.denied(),
                tally.undecided());
        if (tally.undecided() > 0) {
            checklist.fail("load", summary + " (" + errors(tally) + ")" + lastComplaint);
        } else {
            checklist.pass("load", summary);
        }
        if (tally.decided() > 0) {
            checklist.pass(
                    "latency",
                    "p50 %s, p90 %s, p99 %s, p99.9 %s, max %s"
                            .formatted(Stream.of(0.5, 0.9, 0.99, 0.999, 1.0)
                                    .map(share -> Checklist.millis(tally.percentile(share)))
                                    .toArray()));
        }
    }

    private static String errors(Tally tally) {
        return tally.errors().entrySet().stream()
                .map(error -> error.getValue() + " " + error.getKey().label())
                .collect(Collectors.joining(", "));
    }

    @Override
    public void close() {
        for (Load.Worker worker : workers) {
            var closed = new CompletableFuture<Boolean>();
            worker.context().runOnContext(turn -> worker.engine().close(() -> closed.complete(true)));
            awaitPatiently(closed);
        }
        service.close().run();
    }

    /** What goes wrong here shows in the verdict. */
    private static void awaitPatiently(CompletableFuture<?> step) {
        step.handle((done, failure) -> true)
                .completeOnTimeout(false, PATIENCE_SECONDS, TimeUnit.SECONDS)
                .join();
    }
}
