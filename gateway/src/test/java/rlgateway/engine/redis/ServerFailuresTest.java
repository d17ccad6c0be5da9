package rlgateway.engine.redis;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static rlgateway.engine.redis.TestWorker.hourly;
import static rlgateway.testing.Await.until;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.NetServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import rlgateway.engine.Claim;
import rlgateway.engine.EngineError;
import rlgateway.engine.Verdict;
import rlgateway.rules.settings.Address;
import rlgateway.rules.settings.RedisSettings;

/** Each way in which one server fails gives no decision, counts nothing twice, and mends by itself. */
class ServerFailuresTest {
    private static final Claim.Tokens CLAIM = hourly("a", 100);
    private static final Claim.Tokens CANARY = hourly("canary", 1_000_000);

    private final RedisServer server = RedisServer.start("enable-debug-command yes");
    private final TestWorker.Log log = new TestWorker.Log();
    private TestWorker worker;

    @AfterEach
    void stop() {
        worker.close();
        server.close();
    }

    @Test
    void startsWhileTheServerIsDown() {
        server.kill();
        connect(TestWorker.PATIENT);
        assertThat(worker.decide(CLAIM)).isEqualTo(new Verdict.Undecided(EngineError.IO));
        assertThat(worker.reset(CLAIM)).isFalse();
        assertThat(log.lines).anyMatch(line -> line.contains("refused"));
        server.restart();
        assertThat(remainingOnceMended()).isEqualTo(99);
    }

    @Test
    void attemptsBackOffWithJitterWhateverTheTraffic() {
        server.kill();
        connect(TestWorker.PATIENT);
        List<List<Claim>> burst = IntStream.range(0, 100)
                .mapToObj(key -> List.<Claim>of(hourly("k" + key, 1)))
                .toList();
        long started = System.nanoTime();
        until("seven attempts", () -> {
            assertThat(worker.decideTogether(burst)).allMatch(Verdict.Undecided.class::isInstance);
            return log.count("redis_retry") >= 7;
        });
        List<Long> pauses = log.lines.stream()
                .filter(line -> line.startsWith("redis_retry"))
                .limit(7)
                .map(line -> Long.valueOf(line.substring(line.lastIndexOf(' ') + 1)))
                .toList();
        List<Long> ceilings = List.of(50L, 100L, 200L, 400L, 800L, 1000L, 1000L);
        for (int attempt = 0; attempt < 7; attempt++) {
            assertThat(pauses.get(attempt)).isBetween(ceilings.get(attempt) / 2, ceilings.get(attempt));
        }
        assertThat(pauses).isNotEqualTo(ceilings);
        assertThat(Duration.ofNanos(System.nanoTime() - started)).isGreaterThan(Duration.ofMillis(500));
    }

    @Test
    void aCallThatTimesOutIsNotSentAgainAndItsSlotComesBack() {
        var slot = new Claim.Slot(CLAIM.counter(), 1);
        connect(Duration.ofMillis(300));
        until("a verdict", () -> worker.allows(CANARY));
        server.freeze();
        assertThat(worker.decide(CLAIM, slot)).isEqualTo(new Verdict.Undecided(EngineError.TIMEOUT));
        until(
                "the connection to be given up",
                () -> log.lines.stream().anyMatch(line -> line.contains("no answer in")));
        server.thaw();
        assertThat(remainingOnceMended()).isIn(98L, 99L);
        assertThat(server.keys("*:slots:*")).isEmpty();
    }

    @Test
    void aCallOnABrokenConnectionIsNotSentAgain() {
        connect(TestWorker.PATIENT);
        worker.decide(CLAIM);
        server.call("CLIENT", "PAUSE", 60_000, "WRITE");
        CompletableFuture<Verdict> held = CompletableFuture.supplyAsync(() -> worker.decide(CLAIM));
        until("the call to arrive", () -> server.info("blocked_clients").equals("1"));
        server.call("CLIENT", "KILL", "TYPE", "normal");
        server.call("CLIENT", "UNPAUSE");
        assertThat(held.join()).isEqualTo(new Verdict.Undecided(EngineError.IO));
        assertThat(remainingOnceMended()).isEqualTo(98);
    }

    @Test
    void aFlushedScriptCostsNoVerdict() {
        connect(TestWorker.PATIENT);
        worker.decide(CLAIM);
        server.call("SCRIPT", "FLUSH");
        assertThat(remaining()).isEqualTo(98);
        assertThat(remaining()).isEqualTo(97);
        assertThat(server.info("errorstat_NOSCRIPT")).isEqualTo("count=1");
    }

    @Test
    void aServerThatBecomesAReplicaIsLeftAndDialledAgain() {
        connect(TestWorker.PATIENT);
        worker.decide(CLAIM);
        server.call("REPLICAOF", "127.0.0.1", RedisServer.freePort());
        assertRefusedWith("READONLY");
        until("a new connection", () -> log.count("redis_connected") > 1);
        server.call("REPLICAOF", "NO", "ONE");
        assertThat(remainingOnceMended()).isEqualTo(98);
    }

    @Test
    void aFullServerSpendsNothing() {
        connect(TestWorker.PATIENT);
        worker.decide(CLAIM);
        server.call("CONFIG", "SET", "maxmemory", 1);
        assertRefusedWith("OOM");
        server.call("CONFIG", "SET", "maxmemory", 0);
        assertThat(remaining()).isEqualTo(98);
    }

    @Test
    void aLoadingServerIsWaitedFor() {
        connect(TestWorker.PATIENT);
        worker.decide(CLAIM);
        server.call("DEBUG", "POPULATE", 3000, "filler", 1000);
        server.call("CONFIG", "SET", "key-load-delay", 50_000, "loading-process-events-interval-bytes", 1024);
        server.call("CONFIG", "SET", "rdbcompression", "no");
        CompletableFuture<Object> reload = CompletableFuture.supplyAsync(() -> server.call("DEBUG", "RELOAD"));
        until("loading", () -> server.info("loading").equals("1"));
        assertRefusedWith("LOADING");
        server.call("CONFIG", "SET", "key-load-delay", 0);
        assertThat(reload.join()).isEqualTo("OK");
        assertThat(remainingOnceMended()).isEqualTo(98);
    }

    @ParameterizedTest
    @ValueSource(strings = {"HTTP/1.1 400 Bad Request\r\n\r\n", "+OK\r\n", "$3\r\nabc\r\n", "$-1\r\n", "$x1\r\n"})
    void anAnswerThatIsNotTheScriptsIsNoDecision(String answer) {
        NetServer impostor = TestWorker.VERTX
                .createNetServer()
                .connectHandler(socket -> socket.handler(request -> socket.write(
                        Buffer.buffer(request.toString(US_ASCII).startsWith("*1\r\n") ? "+PONG\r\n" : answer))))
                .listen(0, "127.0.0.1")
                .await();
        var deployment = new RedisSettings.Single(new Address("127.0.0.1", impostor.actualPort()));
        worker = TestWorker.of(TestWorker.settings(deployment, TestWorker.PATIENT));
        assertThat(worker.decide(CLAIM)).isEqualTo(new Verdict.Undecided(EngineError.PROTOCOL));
        impostor.close().await();
    }

    private void connect(Duration timeout) {
        worker = TestWorker.of(TestWorker.settings(new RedisSettings.Single(server.address()), timeout), log);
    }

    private void assertRefusedWith(String code) {
        assertThat(worker.decide(CLAIM)).isEqualTo(new Verdict.Undecided(EngineError.PROTOCOL));
        assertThat(log.lines).anyMatch(line -> line.startsWith("redis_refused") && line.contains(code));
    }

    private long remainingOnceMended() {
        until("a verdict", () -> worker.allows(CANARY));
        return remaining();
    }

    private long remaining() {
        return ((Verdict.Allowed) worker.decide(CLAIM)).standings().get(0).remaining();
    }
}
