package rlgateway.engine.ratelimitly;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import rlgateway.client.Bucket;
import rlgateway.client.wire.Pdu;
import rlgateway.engine.ratelimitly.OnRatelimitly.Seen;
import rlgateway.responder.Mode;
import rlgateway.responder.Received;
import rlgateway.responder.Responder;
import rlgateway.responder.StandInServer;
import rlgateway.testing.Await;
import rlgateway.testing.Backend;
import rlgateway.testing.Wire;

/** While the service answers, {@code fail = open} and {@code fail = close} must behave alike. */
class VerdictsTest {
    private static final String LOCATIONS = """
              { path = "/FAIL/limited", buckets = [two], fail = FAIL, label = "by $http_x_label" }
              { path = "/FAIL/plenty", buckets = [plenty], reports = [app], fail = FAIL }
              { path = "/FAIL/guard-only", guards = [fast], fail = FAIL }
              { path = "/FAIL/report-only", reports = [app], fail = FAIL }
              { path = "/FAIL/impatient", reports = [app], response-timeout = 150ms, fail = FAIL }
              { path = "/FAIL/refused", reports = [app], upstream = "http://127.0.0.1:NOBODY", fail = FAIL }
            """;

    private static Responder responder;
    private static StandInServer oldest;
    private static StandInServer younger;
    private static Backend backend;
    private static OnRatelimitly on;

    @BeforeAll
    static void start() {
        responder = Responder.builder().servers(2).start();
        oldest = responder.servers().get(0);
        younger = responder.servers().get(1);
        backend = new Backend(request -> {
            if (request.path().endsWith("/slow")) {
                Backend.VERTX.setTimer(120, timer -> request.response().end());
            } else if (request.path().endsWith("/cut")) {
                request.connection().close();
            } else if (!request.path().endsWith("/hang")) {
                request.response().setStatusCode(request.path().endsWith("/error") ? 500 : 200);
                request.body().onSuccess(body -> request.response().end("" + body.length()));
            }
        });
        String locations = (LOCATIONS.replace("FAIL", "open") + LOCATIONS.replace("FAIL", "close"))
                .replace("NOBODY", "" + Await.freePort());
        on = new OnRatelimitly(responder, OnRatelimitly.PATIENT + """
                buckets.two { key = "$http_x_key", rate = "2/h" }
                buckets.plenty { key = all, rate = "1000000/h" }
                buckets.shared { key = "$remote_addr", rate = "9/h", wire-name = "v1|ip=$remote_addr" }
                trackers.app { min-samples = 1, max-samples = 1, ttl = 1h }
                guards.fast { tracker = app, threshold = 100ms }
                defaults.upstream = "%s"
                locations = [
                %s  { path = "/shared", buckets = [shared], fail = close }
                ]
                """.formatted(backend.url(), locations));
    }

    @BeforeEach
    void forgetEarlierTests() {
        responder.reset();
    }

    @AfterAll
    static void stop() {
        on.close();
        backend.close();
        responder.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/open", "/close"})
    void allowsThenDeniesAndOnlyTheAllowedReachTheBackend(String fail) {
        int before = backend.requests();
        List<Seen> seen = Stream.of("a", "a", "a", "b")
                .map(key -> on.get(fail + "/limited", "X-Key: " + key))
                .toList();

        assertThat(seen)
                .extracting(Seen::summary)
                .containsExactly(
                        "200 allow allowed -", "200 allow allowed -", "429 deny denied -", "200 allow allowed -");
        assertThat(seen).allMatch(each -> each.line().getString("server_id").equals(Long.toString(oldest.id())));
        assertThat(seen.get(2).line().getString("denied_by")).isEqualTo("two");
        assertThat(seen.get(2).response().header("Retry-After")).isEqualTo("1800");
        assertThat(backend.requests() - before).isEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/open", "/close"})
    void aReportOnlyLocationClosesAGuardOnlyOne(String fail) {
        assertThat(on.get(fail + "/guard-only").summary()).isEqualTo("200 allow allowed -");
        assertThat(on.get(fail + "/report-only/slow").summary()).isEqualTo("200 - unprotected -");
        awaitSamples(1);
        Seen shed = on.get(fail + "/guard-only");

        assertThat(shed.summary()).isEqualTo("429 deny denied -");
        assertThat(shed.line().getString("denied_by")).isEqualTo("fast");
        assertThat(responder.samples().get(0).observedMillis()).isGreaterThanOrEqualTo(100);
        assertThat(responder.requests())
                .allMatch(request ->
                        request.resources().isEmpty() && request.guards().size() == 1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/open", "/close"})
    void survivesTheLossOfTheFirstDatagramAndChargesOnce(String fail) {
        oldest.dropNext(1);
        younger.dropNext(1);

        assertThat(on.get(fail + "/limited", "X-Key: a").summary()).isEqualTo("200 allow allowed -");
        assertThat(oldest.received())
                .hasSizeGreaterThan(1)
                .extracting(Received::checksum)
                .containsOnly(oldest.received().get(0).checksum());
        assertThat(on.get(fail + "/limited", "X-Key: a").summary()).isEqualTo("200 allow allowed -");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/open", "/close"})
    void ofTwoServersThatDisagreeTheOldestDecidesUnlessItIsSilent(String fail) {
        oldest.mode(Mode.DENY);
        oldest.delay(Duration.ofMillis(30));
        assertThat(on.get(fail + "/limited").summary()).isEqualTo("429 deny denied -");

        oldest.mode(Mode.DROP);
        Seen seen = on.get(fail + "/limited");
        assertThat(seen.summary()).isEqualTo("200 allow allowed -");
        assertThat(seen.line().getString("server_id")).isEqualTo(Long.toString(younger.id()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"/open", "/close"})
    void steeringUnderLoadLosesNoVerdict(String fail) {
        responder.mode(Mode.STEER);
        responder.delay(Duration.ofMillis(10));
        String target = fail + "/limited?steered";
        var clients = Stream.generate(() -> CompletableFuture.supplyAsync(
                        () -> askUntilSixPortsWereSeen(target), task -> new Thread(task).start()))
                .limit(8)
                .toList();
        int sent = clients.stream().mapToInt(CompletableFuture::join).sum();

        Await.until("every request is logged", () -> linesOf(target).size() == sent);
        assertThat(linesOf(target))
                .extracting(line -> line.getString("verdict"))
                .containsOnly("allow", "deny");
        on.gateway.awaitDiagnostic("ratelimitly_rebind");
    }

    private static int askUntilSixPortsWereSeen(String target) {
        int sent = 0;
        for (; oldest.received().stream().map(Received::from).distinct().count() < 6; sent++) {
            on.gateway.get(target);
        }
        return sent;
    }

    private static List<JsonObject> linesOf(String target) {
        return on.gateway.log(0).stream()
                .filter(line -> target.equals(line.getString("request_uri")))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/open", "/close"})
    void aClientThatLeavesBeforeItsVerdictIsNeverForwardedNorSampled(String fail) throws IOException {
        responder.mode(Mode.DROP);
        int before = backend.requests();
        try (Wire wire = on.gateway.connect()) {
            wire.request("GET", fail + "/plenty?leaving");
            Await.until("the service is asked", () -> !responder.requests().isEmpty());
        }

        JsonObject line = on.gateway.logOf(fail + "/plenty?leaving");
        assertThat(line.getMap())
                .containsEntry("status", 499)
                .containsEntry("outcome", "aborted")
                .containsEntry("verdict", null);
        responder.mode(Mode.REAL);
        assertNoSampleSoFar();
        assertThat(backend.requests()).isEqualTo(before);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/open", "/close"})
    void answersErrorsAndTimeoutsOfTheUpstreamAreSamples(String fail) {
        assertThat(Stream.of("/plenty", "/plenty/error", "/plenty/cut", "/impatient/hang")
                        .map(path -> on.get(fail + path).response().status()))
                .containsExactly(200, 500, 502, 504);
        awaitSamples(4);
        assertThat(responder.samples()).hasSize(4).allMatch(sample -> sample.observedMillis() >= 1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/open", "/close"})
    void denialsRefusedConnectionsAndAbortsAreNotSamples(String fail) throws IOException {
        assertThat(on.get(fail + "/refused").response().status()).isEqualTo(502);
        int before = backend.requests();
        try (Wire wire = on.gateway.connect()) {
            wire.request("GET", fail + "/plenty/hang");
            Await.until("it is forwarded", () -> backend.requests() > before);
        }
        assertThat(on.gateway.logOf(fail + "/plenty/hang").getInteger("status")).isEqualTo(499);
        responder.mode(Mode.DENY);
        assertThat(on.get(fail + "/plenty").summary()).isEqualTo("429 deny denied -");
        responder.mode(Mode.REAL);
        assertNoSampleSoFar();
    }

    @Test
    void aLateVerdictLosesNothingOfTheBody() {
        responder.delay(Duration.ofMillis(20));
        assertThat(on.gateway
                        .send("POST", "/close/limited", "x".repeat(1_000_000))
                        .body())
                .isEqualTo("1000000");
    }

    @Test
    void nothingAClientSendsCausesAnEngineFailure() {
        String huge = "\u00ff".repeat(12_000);
        assertThat(on.get("/close/limited", "X-Key: " + huge, "X-Label: " + huge)
                        .summary())
                .isEqualTo("200 allow allowed -");
        assertThat(responder.requests().get(0).label())
                .hasSizeLessThanOrEqualTo(256)
                .startsWith("by ?");
    }

    @Test
    void clientsWithoutAKeyCountUnderTheirOwnAddresses() {
        assertThat(Stream.of(2, 2, 3, 2, 3, 3)
                        .map(host -> on.gateway
                                .getFrom("127.0.0." + host, "/close/limited")
                                .status()))
                .containsExactly(200, 200, 200, 429, 200, 429);
    }

    @Test
    void aWireNameIsTheBucketThatOtherClientsName() {
        on.get("/shared");
        assertThat(responder.requests().get(0).resources())
                .extracting(Pdu.ResourceBlock::id)
                .containsExactly(Bucket.of("v1|ip=127.0.0.1", 9, Duration.ofHours(1))
                        .id(responder.key().dialect()));
    }

    private static void awaitSamples(int count) {
        Await.until(count + " samples arrive", () -> responder.samples().size() >= count);
    }

    /** A worker's datagrams arrive in order, so a verdict on each worker shows that no report is still on its way. */
    private static void assertNoSampleSoFar() {
        responder.mode(Mode.DENY);
        for (int worker : new int[] {0, 1}) {
            Await.until(
                    "worker " + worker + " asks",
                    () -> on.get("/close/limited").line().getInteger("worker") == worker);
        }
        assertThat(responder.samples()).isEmpty();
    }
}
