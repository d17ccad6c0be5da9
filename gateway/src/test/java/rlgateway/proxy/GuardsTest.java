package rlgateway.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rlgateway.testing.Await;
import rlgateway.testing.Backend;
import rlgateway.testing.Response;
import rlgateway.testing.RunningGateway;
import rlgateway.testing.Wire;

/** Guards and latency reports, before a backend whose pace the test sets. */
class GuardsTest {
    private final List<HttpServerRequest> hung = new CopyOnWriteArrayList<>();

    @AutoClose
    private final Backend backend = new Backend(request -> {
        switch (request.path()) {
            case "/hang" -> hung.add(request);
            case "/slow" ->
                Backend.VERTX.setTimer(700, timer -> request.response().end());
            case "/slow-body" -> {
                request.response().writeHead();
                Backend.VERTX.setTimer(700, timer -> request.response().end("late"));
            }
            default -> request.body().onSuccess(body -> request.response().end());
        }
    });

    @AutoClose
    private RunningGateway gateway;

    private void start(String measure) {
        gateway = RunningGateway.start("""
                trackers.work { ttl = 1h, min-samples = 1, max-samples = 1, measure = %s }
                guards.fast { tracker = work, threshold = 600ms }
                defaults.upstream = "%s"
                locations = [
                  { path = "/refused", reports = [work], upstream = "http://127.0.0.1:%d" }
                  { path = "/", guards = [fast], reports = [work] }
                ]
                """.formatted(measure, backend.url(), Await.freePort()));
    }

    private long latency() {
        return gateway.gateway()
                .localEngine()
                .statistics()
                .read(gateway.gateway().configuration().trackers().get("work"))
                .latencyMillis();
    }

    @Test
    void aGuardShedsWhileTheBackendIsSlowAndReopensByProbing() {
        start("head");
        assertThat(gateway.get("/slow").status()).isEqualTo(200);
        Response shed = gateway.get("/");
        assertThat(shed.status()).isEqualTo(429);
        assertThat(shed.json().getJsonArray("violated-policies")).containsExactly("fast");
        Await.until("a probe passes", () -> gateway.get("/").status() == 200);
        assertThat(gateway.get("/").status()).isEqualTo(200);
    }

    @Test
    void aHangClosesTheGuardBeforeAnyAnswer() throws IOException {
        start("head");
        try (Wire wire = gateway.connect()) {
            wire.request("GET", "/hang");
            Await.until("the guard closes", () -> gateway.get("/").status() == 429);
            assertThat(hung).hasSize(1);
        }
    }

    @ParameterizedTest
    @CsvSource({"head, false", "first-byte, true", "complete, true"})
    void aSampleEndsWhereMeasureSays(String measure, boolean includesTheBody) {
        start(measure);
        gateway.get("/warm-up");
        gateway.get("/slow-body");
        assertThat(latency() >= 700).isEqualTo(includesTheBody);
    }

    @Test
    void aSlowUploadIsNotTheBackendsLatency() throws Exception {
        start("head");
        try (Wire wire = gateway.connect()) {
            wire.request("POST", "/", "Content-Length: 2").send("a");
            Thread.sleep(1500);
            assertThat(wire.send("b").response().status()).isEqualTo(200);
        }
        assertThat(latency()).isBetween(1L, 1400L);
    }

    @Test
    void refusedConnectionsAndClientAbortsAreNoSamples() throws IOException {
        start("head");
        assertThat(gateway.get("/refused").status()).isEqualTo(502);
        try (Wire wire = gateway.connect()) {
            wire.request("GET", "/hang");
            Await.until("the request has arrived", () -> hung.size() == 1);
        }
        gateway.logOf("/hang");
        assertThat(latency()).isZero();
    }
}
