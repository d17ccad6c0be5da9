package rlgateway.bench.overload;

import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import rlgateway.bench.Lab;

/** Overloads a backend behind each kind of protection, through a real gateway, and prints a table. */
public final class Overload {
    private static final int WARM_SECONDS = 10;
    private static final int MOST_WARM_ROUNDS = 12;

    private static final String CONFIGURATION = """
            listen = "127.0.0.1:%d"
            access-log.path = off
            # Large enough that the connection pool protects nothing.
            upstreams.backend { servers = ["http://127.0.0.1:%d"], max-connections = 10000 }
            defaults.upstream = backend
            trackers { plain {}, short { max-samples = 16 }, warm {} }
            guards.plain { tracker = plain, threshold = 100ms }
            guards.short { tracker = short, threshold = 100ms }
            guards.warm { tracker = warm, threshold = 100ms }
            buckets.adaptive { key = all, in-flight = adaptive }
            buckets.warming { key = all, in-flight = adaptive, shadow = true }
            locations = [
              { path = "/none" }
              { path = "/guard", guards = [plain], reports = [plain] }
              { path = "/short", guards = [short], reports = [short] }
              { path = "/adaptive", buckets = [adaptive] }
              { path = "/warm", buckets = [warming], guards = [warm], reports = [warm] }
            ]
            """;

    private enum Phase {
        FULL("full", 20),
        HALVED("halved", 10),
        RETURNED("returned", 20);

        final String label;
        final int workers;

        Phase(String label, int workers) {
            this.label = label;
            this.workers = workers;
        }
    }

    private record Protection(String label, String path, List<Tally> byPhase) {
        Protection(String label, String path) {
            this(
                    label,
                    path,
                    Stream.of(Phase.values()).map(phase -> new Tally()).toList());
        }
    }

    private static final String USAGE =
            "usage: gateway/bench/overload [SECONDS [none | guard | short | adaptive]...]   (300 seconds, all four)";

    /** Those of one list run side by side. The reconnecting clients of an unprotected backend would disturb them. */
    private static final List<List<Protection>> RUNS = List.of(
            List.of(
                    new Protection("Guard at 100 ms", "/guard"),
                    new Protection("Guard at 100 ms, `max-samples = 16`", "/short"),
                    new Protection("`in-flight = adaptive`", "/adaptive")),
            List.of(new Protection("None", "/none")));

    private final List<Protection> protections;

    /** Null while warming up. */
    private volatile Phase phase;

    private volatile Tally warming = new Tally();

    private Overload(List<Protection> protections) {
        this.protections = protections;
    }

    public static void main(String[] args) throws IOException {
        List<String> paths = Stream.of(args).skip(1).map(name -> "/" + name).toList();
        List<String> known =
                RUNS.stream().flatMap(List::stream).map(Protection::path).toList();
        if (args.length > 0 && !(args[0].matches("[1-9][0-9]{1,4}") && known.containsAll(paths))) {
            System.err.println(USAGE);
            System.exit(2);
        }
        int phaseSeconds = (args.length == 0 ? 300 : Integer.parseInt(args[0])) / Phase.values().length;
        Lab lab = new Lab(Path.of(System.getProperty("java.home")));
        Runtime.getRuntime().addShutdownHook(new Thread(lab::close));
        System.out.println("| Protection | Capacity | " + Tally.HEADINGS + " |\n" + "| --- ".repeat(7) + "|");
        try {
            for (List<Protection> run : RUNS) {
                List<Protection> chosen = run.stream()
                        .filter(each -> paths.isEmpty() || paths.contains(each.path))
                        .toList();
                if (!chosen.isEmpty()) {
                    new Overload(chosen).run(lab, phaseSeconds);
                }
            }
        } catch (IOException | InterruptedException | RuntimeException failure) {
            failure.printStackTrace();
            // Vert.x's threads would keep the JVM alive.
            System.exit(1);
        }
    }

    private void run(Lab lab, int phaseSeconds) throws IOException, InterruptedException {
        Vertx backends = Vertx.vertx();
        int port = lab.freePort();
        Path file = Files.writeString(
                lab.dir.resolve("gateway.conf"), CONFIGURATION.formatted(port, startBackends(backends)));
        Process gateway = lab.serve(
                lab.bothCpus(),
                lab.dir.resolve("gateway.out"),
                port,
                Map.of(),
                List.of(Lab.LAUNCHER.toString(), "run", file.toString()));

        Vertx load = Vertx.vertx();
        load.runOnContext(start -> protections.forEach(protection -> startClients(load, port, protection)));
        warmUp();
        for (Phase next : Phase.values()) {
            phase = next;
            TimeUnit.SECONDS.sleep(phaseSeconds);
        }
        phase = null;
        load.close().await();
        gateway.destroy();
        backends.close().await();

        for (Protection protection : protections) {
            for (Phase each : Phase.values()) {
                double capacity = phaseSeconds * 1e9 / Backend.SERVICE_NANOS * each.workers;
                System.out.printf(
                        "| %s | %s | %s |%n",
                        protection.label,
                        each.label,
                        protection.byPhase.get(each.ordinal()).row(capacity));
            }
        }
    }

    /** Sends the same traffic, to a backend of its own, until the JVMs have compiled enough to keep up with it. */
    private void warmUp() throws InterruptedException {
        for (int round = 0; round < MOST_WARM_ROUNDS; round++) {
            warming = new Tally();
            TimeUnit.SECONDS.sleep(WARM_SECONDS);
            if (round > 0 && warming.errors + warming.gaveUp == 0) {
                return;
            }
        }
        System.err.println("This machine cannot keep up with the traffic, and the figures will show that.");
    }

    /** One port, with a pool of workers and a queue for each first segment of the path. */
    private int startBackends(Vertx vertx) {
        Map<String, Backend> byPath = new HashMap<>();
        return vertx.createHttpServer()
                .requestHandler(request -> byPath.computeIfAbsent(
                                request.path().substring(0, request.path().lastIndexOf('/')),
                                path -> new Backend(vertx, this::workers))
                        .handle(request))
                .listen(0, "127.0.0.1")
                .await()
                .actualPort();
    }

    private int workers() {
        Phase now = phase;
        return now == null ? Phase.FULL.workers : now.workers;
    }

    private void startClients(Vertx load, int port, Protection protection) {
        Clients clients = new Clients(load, port, () -> {
            Phase now = phase;
            return now == null ? warming : protection.byPhase.get(now.ordinal());
        });
        load.setPeriodic(1, tick -> clients.sendDue(phase == null ? "/warm" : protection.path));
    }
}
