package rlgateway.engine.ratelimitly;

import static org.assertj.core.api.Assertions.assertThat;
import static rlgateway.engine.ratelimitly.OnRatelimitly.HASTY;
import static rlgateway.engine.ratelimitly.OnRatelimitly.PATIENT;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import rlgateway.client.key.ApiKey;
import rlgateway.client.key.Auth;
import rlgateway.client.key.Dialect;
import rlgateway.engine.ratelimitly.OnRatelimitly.Seen;
import rlgateway.responder.Mode;
import rlgateway.responder.Responder;
import rlgateway.testing.Await;
import rlgateway.testing.Backend;
import rlgateway.testing.Response;

/** What each failure of the service does to a request under each policy, and that it heals with no reload. */
class OutagesTest {
    private static final String ALLOWED = "200 allow allowed -";
    private static final String ONE_WORKER_NO_BREAKER = "workers = 1\nengine.breaker = off\n";

    private final Responder responder = Responder.start();
    private final Backend backend = new Backend(request -> request.response().end());
    private final String rules = """
            buckets.plenty { key = all, rate = "1000000/h" }
            buckets.four { key = all, rate = "4/h" }
            buckets.here { key = all, rate = "1/h", scope = local }
            trackers.app {}
            defaults { upstream = "%s", buckets = [plenty] }
            locations = [
              { path = "/open/reported", reports = [app], fail = open }
              { path = "/close/reported", reports = [app], fail = close, fail-status = 503 }
              { path = "/open", fail = open }
              { path = "/close", fail = close }
              { path = "/local", buckets = [four], fail = local, fail-local-share = 0.5 }
              { path = "/scoped", buckets = [here], fail = open }
            ]
            """.formatted(backend.url());
    private OnRatelimitly on;

    @AfterEach
    void stop() {
        on.close();
        backend.close();
        responder.close();
    }

    private void start(String settings) {
        on = new OnRatelimitly(responder, settings + rules);
    }

    @Test
    void theFirstRequestOfEachColdWorkerGetsAVerdict() {
        start(PATIENT);
        assertThat(on.gateway.diagnostics()).doesNotContain("ratelimitly_client_started");
        List<Seen> first = List.of(on.get("/close"), on.get("/close"));

        assertThat(first).extracting(Seen::summary).containsOnly(ALLOWED);
        assertThat(first).extracting(seen -> seen.line().getInteger("worker")).containsExactlyInAnyOrder(0, 1);
        assertThat(responder.servers().get(0).received().stream()
                        .map(got -> got.from())
                        .distinct())
                .hasSize(2);
        on.gateway.awaitDiagnostic("s-" + responder.servers().get(0).id());
        assertThat(on.gateway.diagnostics()).contains("ratelimitly_settings", "key_id=1");
    }

    @ParameterizedTest
    @EnumSource(names = {"NO_SRV", "NO_ADDRESS", "DNS_TIMEOUT"})
    void startsWhileDiscoveryFailsAndRecoversOnTheSameWorker(Mode fault) {
        responder.mode(fault);
        start(HASTY + ONE_WORKER_NO_BREAKER + "resolver.valid = 50ms\n");
        assertThat(on.get("/open").summary()).isEqualTo("200 - fail-open dns");
        assertThat(on.get("/close").summary()).isEqualTo("429 - fail-close dns");
        on.gateway.awaitDiagnostic("ratelimitly_discovery_failed");

        responder.mode(Mode.REAL);
        on.awaitSummary("/open", ALLOWED);
        on.awaitSummary("/close", ALLOWED);
    }

    @ParameterizedTest
    @CsvSource({
        "DROP, timeout, ratelimitly_no_decision",
        "WRONG_ID, timeout, ratelimitly_no_decision",
        "BAD_AUTH, protocol, not authentic",
        "TRUNCATED, protocol, ratelimitly_unusable_answer",
        "WRONG_SERVER, protocol, discovery does not list",
        "WRONG_COUNT, protocol, ratelimitly_count_mismatch"
    })
    void anUnusableAnswerIsNoVerdict(Mode fault, String error, String diagnostic) {
        responder.mode(fault);
        start(HASTY + ONE_WORKER_NO_BREAKER);
        on.awaitSummary("/close", "429 - fail-close " + error);
        assertThat(backend.requests()).isZero();
        on.awaitSummary("/open", "200 - fail-open " + error);
        assertThat(on.gateway.log(2))
                .allMatch(line -> line.getValue("verdict") == null && line.getValue("server_id") == null);
        on.gateway.awaitDiagnostic(diagnostic);

        responder.mode(Mode.REAL);
        on.awaitSummary("/close", ALLOWED);
    }

    @Test
    void aFailOpenIsSampledAndAFailCloseIsNotAndSaysThatNoRuleDenied() {
        responder.mode(Mode.DROP);
        start(HASTY + ONE_WORKER_NO_BREAKER);
        on.awaitSummary("/close/reported", "503 - fail-close timeout");
        Response closed = on.get("/close/reported").response();
        assertThat(on.get("/open/reported").summary()).isEqualTo("200 - fail-open timeout");

        Await.until("a sample arrives", () -> !responder.samples().isEmpty());
        assertThat(responder.samples()).hasSize(1);
        assertThat(closed.json().fieldNames()).contains("type").doesNotContain("violated-policies");
    }

    @Test
    void localRulesHoldAndFailLocalEnforcesItsShare() {
        responder.mode(Mode.DROP);
        start(HASTY);
        assertThat(Stream.of("/local", "/local", "/local", "/scoped", "/scoped").map(on::get))
                .extracting(seen -> seen.response().status() + " " + seen.line().getString("outcome"))
                .containsExactly("200 fail-local", "200 fail-local", "429 fail-local", "200 fail-open", "429 denied");
    }

    @Test
    void aSilentServiceOpensTheBreakerAndItsReturnClosesIt() {
        responder.mode(Mode.DROP);
        start(HASTY);
        assertThat(IntStream.range(0, 100).map(i -> on.gateway.get("/open").status()))
                .containsOnly(200);
        assertThat(on.gateway.log(100))
                .allMatch(line -> line.getValue("verdict") == null
                        && line.getString("outcome").equals("fail-open"))
                .extracting(line -> line.getString("engine_error"))
                .contains("timeout", "breaker");

        responder.mode(Mode.REAL);
        on.awaitSummary("/close", ALLOWED);
        on.gateway.awaitDiagnostic("breaker_closed");
    }

    @Test
    void aSocketThatCannotBeBoundFollowsThePolicyAndIsRetried() {
        // A documentation address, which no host has.
        start(PATIENT + ONE_WORKER_NO_BREAKER + "engine.bind = \"192.0.2.1\"\n");
        assertThat(on.get("/open").summary()).isEqualTo("200 - fail-open io");
        assertThat(on.get("/close").summary()).isEqualTo("429 - fail-close io");
        on.gateway.awaitDiagnostic("retry_in_ms=2000");
    }

    @Test
    void aReloadRotatesTheKeyWithoutLosingTheVerdictUnderWay(@TempDir Path folder) throws IOException {
        start(PATIENT);
        try (Responder next = Responder.builder()
                .key(ApiKey.synthetic(Auth.AES, Dialect.CURRENT_2, 2))
                .start()) {
            Path keyFile = Files.writeString(folder.resolve("rl.key"), next.keyText() + "\r\n");
            responder.delay(Duration.ofMillis(600));
            CompletableFuture<Response> underWay = CompletableFuture.supplyAsync(() -> on.gateway.get("/close?old"));
            Await.until("the old service is asked", () -> !responder.requests().isEmpty());

            assertThat(on.gateway.reload(
                            OnRatelimitly.settings(next) + PATIENT + rules + "engine.key-file = \"" + keyFile + "\""))
                    .isEmpty();

            assertThat(on.get("/close").summary()).isEqualTo(ALLOWED);
            assertThat(next.requests()).isNotEmpty();
            assertThat(underWay.join().status()).isEqualTo(200);
            on.gateway.awaitDiagnostic("key_id=2");
            assertThat(on.gateway.diagnostics()).doesNotContain(next.keyText().substring(30, 60));
        }
    }

    @Test
    void twoGatewaysShareOneCountExactly() {
        start(PATIENT);
        try (var other = new OnRatelimitly(responder, PATIENT + rules)) {
            var statuses = IntStream.range(0, 40)
                    .mapToObj(i -> CompletableFuture.supplyAsync(
                            () -> (i % 2 == 0 ? on : other)
                                    .gateway
                                    .get("/local")
                                    .status(),
                            task -> new Thread(task).start()))
                    .toList();
            assertThat(statuses.stream().map(CompletableFuture::join))
                    .containsOnly(200, 429)
                    .filteredOn(status -> status == 200)
                    .hasSize(4);
        }
    }
}
