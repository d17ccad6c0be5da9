package rlgateway.soak;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import rlgateway.testing.Await;
import rlgateway.testing.GatewayProcess;
import rlgateway.testing.Response;
import rlgateway.testing.Tool;
import rlgateway.testing.Wire;

/** The soak of one engine: a warm-up, a rest, the storm, another rest, and the checks. */
final class Run implements Callable<Boolean> {
    private static final Duration WARM_UP = Duration.ofMinutes(1);

    /** Longer than a slot's lease, and than an idle thread stays in a pool. */
    private static final Duration RECOVERY = Duration.ofSeconds(90);

    private final Soak options;
    private final Soak.Choice engine;
    private final String name;
    private final Books books = new Books(this::say);

    Run(Soak options, Soak.Choice engine) {
        this.options = options;
        this.engine = engine;
        name = engine.name().toLowerCase(Locale.ROOT);
    }

    @Override
    public Boolean call() throws Exception {
        Path folder = Files.createDirectories(options.folder.resolve(name));
        Tool.makeCertificate(folder);
        SplittableRandom random = new SplittableRandom(options.seed);
        Rules rules = new Rules(
                Store.start(engine),
                Stream.generate(() -> new Upstream(books)).limit(3).toList());
        String java = System.getenv().getOrDefault("JAVA_OPTS", "") + " -Xmx256m -XX:NativeMemoryTracking=summary"
                + (options.leaks ? " -Dio.netty.leakDetection.level=paranoid" : "");
        try (GatewayProcess gateway = new GatewayProcess(folder, rules.variant(random), java)) {
            soak(gateway, rules, random, folder.resolve("access.log"));
        } catch (IOException | AssertionError failure) {
            books.check(false, "the run could not go on", failure);
        } finally {
            rules.store().close();
        }
        books.faults().forEach(fault -> say("FAULT: " + fault));
        say(books.faults().isEmpty() ? "passed" : "FAILED with seed " + options.seed);
        return books.faults().isEmpty();
    }

    private void soak(GatewayProcess gateway, Rules rules, SplittableRandom random, Path log) throws Exception {
        Storm storm = new Storm(gateway, rules, books, options.rate);
        storm.rage(Collections.min(List.of(WARM_UP, options.duration)), random);
        rest(gateway);
        Footprint before = Footprint.of(gateway);
        say("before: " + before);

        storm.rage(options.duration, random);
        rest(gateway);
        Footprint after = Footprint.of(gateway);
        for (long end = System.nanoTime() + RECOVERY.toNanos(); !after.isBackAt(before) && System.nanoTime() < end; ) {
            Thread.sleep(10_000);
            after = Footprint.of(gateway);
        }
        say("after:  " + after);
        if (!books.check(after.isBackAt(before), "the gateway kept what it took", after)) {
            Files.writeString(log.resolveSibling("threads.txt"), gateway.jcmd("Thread.print"));
            Files.writeString(log.resolveSibling("heap.txt"), gateway.jcmd("GC.class_histogram"));
        }
        // Netty reports a buffer that the collector has found only when it next makes one.
        Await.until("every slot can be taken again", RECOVERY, () -> takesEverySlot(gateway));
        Await.until("the last requests end", () -> gateway.scrape().sum("rl_gateway_connections") == 0);

        GatewayProcess.Scrape metrics = gateway.scrape();
        gateway.signal("TERM");
        books.check(gateway.exit() == 0, "the drain failed", "see diagnostics.log");
        say(books.reconcile(log, metrics.sum("rl_gateway_requests_total")));
        checkQuota();
        checkDiagnostics(gateway.diagnostics());
    }

    private void rest(GatewayProcess gateway) throws InterruptedException {
        Await.until("every slot can be taken again", RECOVERY, () -> takesEverySlot(gateway));
        Await.until("nothing is held, and the keys have expired", RECOVERY, () -> {
            Thread.sleep(2000);
            GatewayProcess.Scrape metrics = gateway.scrape();
            // The quota's key lasts an hour.
            return metrics.sum("rl_gateway_keys") <= 1
                    && Stream.of(
                                    "connections",
                                    "request_memory_bytes",
                                    "slots_held",
                                    "waiting_requests",
                                    "upstream_in_flight")
                            .allMatch(gauge -> metrics.sum("rl_gateway_" + gauge) == 0);
        });
        // Idle connections to the upstreams close.
        Thread.sleep(3000);
    }

    /** Holds as many event streams as there are slots, and finds one more refused. */
    private boolean takesEverySlot(GatewayProcess gateway) throws IOException, InterruptedException {
        Thread.sleep(1000);
        List<Wire> wires = new ArrayList<>();
        int admitted = 0;
        while (wires.size() <= Rules.SLOTS) {
            Trip trip = books.begin("slot", "GET", "/slots?size=4000&every=1000");
            Wire wire = gateway.connect();
            wires.add(wire);
            Response head =
                    wire.request("GET", trip.path, "X-Request-Id: " + trip.id).head();
            books.answered(trip, head.status(), head::header);
            trip.ending = Trip.Ending.LEFT;
            admitted += head.status() == 200 ? 1 : 0;
        }
        for (Wire wire : wires) {
            wire.close();
        }
        books.check(admitted <= Rules.SLOTS, "there are more slots than the limit", admitted);
        return admitted == Rules.SLOTS;
    }

    private void checkQuota() {
        long hours = options.duration.plus(RECOVERY).plus(WARM_UP).toHours() + 1;
        long forwarded = books.forwarded("/quota");
        say("%d requests passed a limit of %d an hour".formatted(forwarded, Rules.QUOTA));
        books.check(forwarded > 0 && forwarded <= hours * Rules.QUOTA, "the hourly limit did not hold", forwarded);
    }

    private void checkDiagnostics(String diagnostics) {
        for (String sign : List.of("_fault", "LEAK", "lines_lost", "Unhandled", "\tat ")) {
            diagnostics
                    .lines()
                    .forEach(line -> books.check(!line.contains(sign), "the diagnostics say " + sign.strip(), line));
        }
        diagnostics
                .lines()
                .filter(line -> line.contains(" reload_failed "))
                .forEach(line -> books.check(line.contains("broken-on-purpose"), "a sound file was refused", line));
        say("%d reloads; the breaker opened %d times"
                .formatted(count(diagnostics, " reloaded"), count(diagnostics, " breaker_opened")));
    }

    private static long count(String diagnostics, String event) {
        return diagnostics.lines().filter(line -> line.contains(event)).count();
    }

    private void say(String text) {
        System.out.println(name + ": " + text);
    }
}
