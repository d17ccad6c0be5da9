package rlgateway.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import rlgateway.testing.Await;
import rlgateway.testing.Backend;
import rlgateway.testing.ExactEngine;
import rlgateway.testing.Response;
import rlgateway.testing.RunningGateway;
import rlgateway.testing.Wire;

@ParameterizedClass
@EnumSource
class WaitAndShadowTest {
    @AutoClose
    private final Backend backend = new Backend(Backend::echo);

    @AutoClose
    private final RunningGateway gateway;

    WaitAndShadowTest(ExactEngine engine) {
        gateway = engine.start(backend, """
                buckets {
                  paced   { key = all, rate = "1/200ms", wait = 20s }
                  patient { key = all, rate = "1/25s", wait = 30s }
                  hourly  { key = all, rate = "1/h", wait = 20s }
                  strict  { key = all, rate = "1/h" }
                  trial   { key = all, rate = "1/h", shadow = true }
                  site    { key = all, rate = "5/h" }
                }
                defaults.buckets = [site]
                locations = [
                  { path = "/paced", buckets = [paced] }
                  { path = "/patient", buckets = [patient] }
                  { path = "/hourly", buckets = [hourly] }
                  { path = "/mixed", buckets = [patient, strict] }
                  { path = "/trial", buckets = [trial] }
                  { path = "/rehearsed", buckets = [strict], shadow = true }
                  { path = "/enforced", buckets = [strict], inherit = false }
                ]
                """);
    }

    @Test
    void waitingRequestsPassAtTheRateWithTheirBodiesWhole() {
        long start = System.nanoTime();
        for (int request = 0; request < 3; request++) {
            String body = "x".repeat(50_000) + request;
            assertThat(gateway.send("POST", "/paced", body).json().getString("body"))
                    .isEqualTo(body);
        }
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(Duration.ofMillis(400));
    }

    @Test
    void nobodyWaitsInVain() {
        assertThat(gateway.get("/hourly").status()).isEqualTo(200);
        assertThat(gateway.get("/hourly").status()).isEqualTo(429);
        assertThat(gateway.get("/mixed").status()).isEqualTo(200);
        assertThat(gateway.get("/mixed").json().getJsonArray("violated-policies"))
                .containsExactlyInAnyOrder("patient", "strict");
    }

    @Test
    void aClientThatStopsWaitingIsNeitherForwardedNorCharged() throws IOException {
        gateway.get("/patient");
        try (Wire client = gateway.connect()) {
            client.request("GET", "/patient?leaves");
            Await.until("it waits", () -> gateway.gateway().admission().waiting() == 1);
        }
        assertThat(gateway.logOf("/patient?leaves").getString("outcome")).isEqualTo("aborted");
        Await.until("nobody waits", () -> gateway.gateway().admission().waiting() == 0);
        assertThat(backend.requests()).isEqualTo(1);
        assertThat(gateway.get("/trial").header("RateLimit")).contains("\"site\";a=3");
    }

    @Test
    void aShadowRuleShowsOnlyInTheLog() {
        gateway.get("/trial?first");
        assertThat(gateway.logOf("/trial?first").getString("shadow_denied_by")).isNull();
        Response second = gateway.get("/trial?second");
        assertThat(second.status()).isEqualTo(200);
        assertThat(second.headers().toString()).doesNotContain("trial");
        JsonObject line = gateway.logOf("/trial?second");
        assertThat(line.getString("shadow_denied_by")).isEqualTo("trial");
        assertThat(line.getString("verdict")).isEqualTo("allow");
    }

    @Test
    void aShadowLocationStillEnforcesWhatItInheritsAndSpendsNoRealToken() {
        for (int request = 1; request <= 5; request++) {
            assertThat(gateway.get("/rehearsed?" + request).status()).isEqualTo(200);
        }
        assertThat(gateway.logOf("/rehearsed?5").getString("shadow_denied_by")).isEqualTo("strict");
        assertThat(gateway.get("/rehearsed").json().getJsonArray("violated-policies"))
                .containsExactly("site");
        assertThat(gateway.get("/enforced").status()).isEqualTo(200);
    }
}
