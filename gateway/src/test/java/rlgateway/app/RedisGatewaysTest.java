package rlgateway.app;

import static org.assertj.core.api.Assertions.assertThat;
import static rlgateway.testing.Await.until;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rlgateway.engine.redis.RedisCluster;
import rlgateway.engine.redis.RedisSentinels;
import rlgateway.engine.redis.RedisServer;
import rlgateway.rules.Events;
import rlgateway.testing.Backend;
import rlgateway.testing.RunningGateway;
import rlgateway.testing.Wire;

/** Whole gateways that share a store, and what their clients see when it fails. */
class RedisGatewaysTest {
    private static final String RULES = """
            buckets {
              ten   { key = "$arg_key", rate = "10/h" }
              many  { key = "$arg_key", rate = "700/h" }
              roomy { key = "$arg_key", rate = "1000000/h" }
              slots { key = all, in-flight = 2 }
            }
            defaults { fail = close, fail-status = 503 }
            locations = [
              { path = "/ten", buckets = [ten] }
              { path = "/many", buckets = [many, roomy] }
              { path = "/roomy", buckets = [roomy] }
              { path = "/open", buckets = [ten], fail = open }
              { path = "/slots", buckets = [slots] }
            ]
            """;

    private final String prefix = "t" + UUID.randomUUID();
    private final List<RunningGateway> gateways = new ArrayList<>();

    @AutoClose("shutdownNow")
    private final ExecutorService clients = Executors.newCachedThreadPool();

    @AutoClose
    private final Backend backend = new Backend(request -> {
        if (!request.path().endsWith("/forever")) {
            request.response().end();
        }
    });

    @AfterEach
    void stopGateways() {
        gateways.forEach(RunningGateway::close);
    }

    @Test
    void threeGatewaysUnderParallelLoadAdmitExactlyTheLimit() {
        start(3, single(RedisServer.shared()));
        List<Integer> statuses = inParallel(24, client -> statuses(gateways.get(client % 3), "/many?key=a", 100))
                .flatMap(List::stream)
                .toList();
        assertThat(statuses)
                .containsOnly(200, 429)
                .filteredOn(status -> status == 200)
                .hasSize(700);
        assertThat(backend.requests()).isEqualTo(700);
    }

    @Test
    void ofAHundredRequestsAtOnceOnTwoGatewaysTenPass() {
        start(2, single(RedisServer.shared()));
        assertThat(inParallel(100, client -> status(client % 2, "/ten?key=a")))
                .containsOnly(200, 429)
                .filteredOn(status -> status == 200)
                .hasSize(10);
    }

    @Test
    void replicasShareOneCountThatOutlivesAReloadOfTheEngine() throws IOException {
        start(3, single(RedisServer.shared()));
        assertThat(IntStream.range(0, 30).map(request -> status(request % 3, "/ten?key=a") == 200 ? 1 : 0))
                .startsWith(1, 1, 1, 1, 1, 1, 1, 1, 1, 1)
                .filteredOn(passed -> passed == 1)
                .hasSize(10);
        assertThat(gateways.get(0).reload(configuration(single(RedisServer.shared()) + ", lease = 9s")))
                .isEmpty();
        assertThat(gateways.get(0).get("/ten?key=a").header("Retry-After")).matches("3[56][0-9][0-9]");
    }

    @Test
    void aSilentStoreFailsOpenAndSoonIsNotWaitedFor() {
        try (RedisServer store = RedisServer.start()) {
            start(1, "url = \"" + store.url() + "\"");
            store.freeze();
            assertThat(statuses(gateways.get(0), "/open?key=a", 100)).containsOnly(200);
            List<JsonObject> log = gateways.get(0).log(100);
            assertThat(log).allSatisfy(line -> {
                assertThat(line.getString("verdict")).isNull();
                assertThat(line.getString("outcome")).isEqualTo("fail-open");
            });
            assertThat(log).extracting(line -> line.getString("engine_error")).containsOnly("timeout", "breaker");
            store.thaw();
            until("verdicts return", () -> status(0, "/open?key=b") == 429);
        }
    }

    @Test
    void attemptsToReconnectDoNotGrowWithTraffic() {
        try (RedisServer store = RedisServer.start()) {
            start(1, single(store) + ", breaker = off");
            gateways.get(0).gateway().diagnostics().setLevel(Events.Level.DEBUG);
            store.kill();
            long start = System.nanoTime();
            assertThat(inParallel(8, client -> statuses(gateways.get(0), "/open?key=a", 400))
                            .flatMap(List::stream))
                    .containsOnly(200);
            gateways.get(0).awaitDiagnostic("redis_unavailable");
            long attempts = gateways.get(0).diagnostics().split("redis_retry", -1).length - 1L;
            // Each of two workers makes six quick attempts, and then at most two a second.
            assertThat(attempts).isLessThanOrEqualTo(2 * (7 + (System.nanoTime() - start) / 500_000_000));
            store.restart();
            until("verdicts return", () -> status(0, "/open?key=b") == 429);
        }
    }

    @Test
    void verdictsReturnAfterTheSentinelsPrimaryIsKilledUnderLoad() {
        try (var group = new RedisSentinels(500)) {
            start(2, "sentinels = [\"%s\"], primary = main, timeout = 2s".formatted(group.sentinel.address()));
            killUnderLoad(group.primary, group.replica);
        }
    }

    @Test
    void verdictsReturnAfterAClusterNodeIsKilledUnderLoad() {
        try (var cluster = new RedisCluster(1000)) {
            start(
                    2,
                    "cluster = [\"%s\"], timeout = 2s".formatted(cluster.node(0).url()));
            killUnderLoad(cluster.node(0), cluster.node(3));
        }
    }

    @Test
    void aDeadGatewaysSlotsComeBackWhileALiveRequestKeepsItsOwn(@TempDir Path folder) throws Exception {
        String engine = single(RedisServer.shared()) + ", lease = 2s";
        int port = RedisServer.freePort();
        Path file = Files.writeString(
                folder.resolve("a.conf"), "listen = \"127.0.0.1:" + port + "\"\nworkers = 1\n" + configuration(engine));
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process doomed = new ProcessBuilder(
                        java,
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Main.class.getName(),
                        "run",
                        file.toString())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("a.log").toFile())
                .start();
        try {
            start(1, engine);
            until("the other gateway listens", () -> listens(port));
            try (Wire first = Wire.connect(port, "127.0.0.1");
                    Wire second = Wire.connect(port, "127.0.0.1")) {
                first.request("GET", "/slots/forever");
                second.request("GET", "/slots/forever");
                until("both slots are held", () -> backend.requests() == 2);
                String key = RedisServer.shared().keys(prefix + "*").get(0);
                long firstEnd = (Long) RedisServer.shared().call("PEXPIRETIME", key);
                until("the first leases have ended", () -> System.currentTimeMillis() > firstEnd + 500);
                assertThat(status(0, "/slots")).isEqualTo(429);
                doomed.destroyForcibly().waitFor();
            }
            until("the leases end", () -> status(0, "/slots") == 200);
        } finally {
            doomed.destroyForcibly().waitFor();
        }
    }

    /** Forty keys cover every shard. Each is at its limit before the kill, and must be so again after it. */
    private void killUnderLoad(RedisServer victim, RedisServer heir) {
        IntStream.range(0, 40)
                .forEach(key -> until(
                        "a key is spent",
                        () -> statuses(gateways.get(0), "/ten?key=" + key, 11).contains(429)));
        until(
                "the replica has it all",
                () -> heir.keys("*:ten:*").equals(victim.keys("*:ten:*"))
                        && heir.info("master_repl_offset").equals(victim.info("master_repl_offset")));

        Map<Integer, Integer> seen = new ConcurrentHashMap<>();
        var stop = new AtomicBoolean();
        var load = CompletableFuture.supplyAsync(
                () -> inParallel(4, client -> {
                            for (int key = 0; !stop.get(); key++) {
                                statuses(gateways.get(client % 2), "/roomy?key=" + key % 40, 10)
                                        .forEach(status -> seen.merge(status, 1, Integer::sum));
                            }
                            return client;
                        })
                        .toList(),
                clients);
        try {
            until("the load runs", () -> seen.getOrDefault(200, 0) > 200);
            victim.kill();
            until("the loss shows", () -> seen.containsKey(503));
            until(
                    "every worker denies every spent key",
                    () -> IntStream.range(0, 160).allMatch(request -> {
                        int status = status(request % 2, "/ten?key=" + request / 4);
                        assertThat(status).isIn(429, 503);
                        return status == 429;
                    }));
            until(
                    "every worker admits a new key",
                    () -> IntStream.range(0, 160)
                            .allMatch(request -> status(request % 2, "/roomy?key=new" + request / 4) == 200));
        } finally {
            stop.set(true);
        }
        assertThat(load.join()).hasSize(4);
        assertThat(seen).containsOnlyKeys(200, 503);
    }

    private static boolean listens(int port) throws IOException {
        try (Wire wire = Wire.connect(port, "127.0.0.1")) {
            return wire.socket().isConnected();
        } catch (ConnectException refused) {
            return false;
        }
    }

    private static String single(RedisServer store) {
        return "url = \"" + store.url() + "\", timeout = 20s";
    }

    private String configuration(String engine) {
        return "engine { type = redis, prefix = %s, %s }\ndefaults.upstream = \"%s\"\n%s"
                .formatted(prefix, engine, backend.url(), RULES);
    }

    private void start(int count, String engine) {
        while (gateways.size() < count) {
            gateways.add(RunningGateway.start(configuration(engine)));
        }
    }

    private int status(int gateway, String target) {
        return gateways.get(gateway).get(target).status();
    }

    /** One after another, on one connection. */
    private static List<Integer> statuses(RunningGateway gateway, String target, int requests) {
        try (Wire wire = gateway.connect()) {
            var statuses = new ArrayList<Integer>();
            while (statuses.size() < requests) {
                statuses.add(wire.request("GET", target).response().status());
            }
            return statuses;
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    private <T> Stream<T> inParallel(int count, IntFunction<T> client) {
        return IntStream.range(0, count)
                .mapToObj(index -> CompletableFuture.supplyAsync(() -> client.apply(index), clients))
                .toList()
                .stream()
                .map(CompletableFuture::join);
    }
}
