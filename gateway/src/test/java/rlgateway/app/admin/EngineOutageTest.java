package rlgateway.app.admin;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import rlgateway.engine.redis.RedisServer;
import rlgateway.testing.AdminClient;
import rlgateway.testing.Await;
import rlgateway.testing.Response;
import rlgateway.testing.RunningGateway;

/** What an operator sees of a Redis that is down. */
class EngineOutageTest {
    @AutoClose
    private final RedisServer redis = RedisServer.start();

    @AutoClose
    private final RunningGateway gateway;

    private final AdminClient admin;

    EngineOutageTest() {
        redis.kill();
        gateway = RunningGateway.start(AdminClient.SETTING + """
                engine { type = redis, timeout = 10s, url = "%s", breaker { failures = 1, probe-every = 1h } }
                buckets.trial { key = all, rate = "1/h", shadow = true }
                buckets.real { key = all, rate = "1/h" }
                defaults { respond {}, fail = local }
                locations = [ { path = "/trial", buckets = [trial] }, { path = "/real", buckets = [real] } ]
                """.formatted(redis.url()));
        admin = AdminClient.of(gateway);
    }

    @Test
    void aShadowCallThatFailsOrIsSkippedIsAnEngineError() {
        assertThat(gateway.get("/trial?fails").status()).isEqualTo(200);
        assertThat(gateway.logOf("/trial?fails").getMap())
                .containsEntry("engine_error", "io")
                .containsEntry("outcome", "unprotected");
        admin.awaitMetric("rl_gateway_engine_errors_total{cause=\"io\"}", 1);

        gateway.get("/real");
        assertThat(gateway.get("/trial?skipped").status()).isEqualTo(200);
        assertThat(gateway.logOf("/trial?skipped").getString("engine_error")).isEqualTo("breaker");
        admin.awaitMetric("rl_gateway_engine_errors_total{cause=\"breaker\"}", 1);
    }

    @Test
    void aVerdictForWarmClosesTheBreaker() {
        gateway.get("/real");
        assertThat(admin.get("/warm").status()).isEqualTo(503);
        assertThat(admin.metrics()).containsEntry("rl_gateway_breaker_open", 1.0);

        redis.restart();
        Await.until("every worker is warm", () -> admin.get("/warm").status() == 200);
        assertThat(admin.metrics()).containsEntry("rl_gateway_breaker_open", 0.0);
        gateway.get("/real?back");
        assertThat(gateway.logOf("/real?back").getString("verdict")).isEqualTo("allow");
    }

    @Test
    void aResetThatRedisMissesSaysWhatItDid() {
        gateway.get("/real");
        assertThat(gateway.get("/real").status()).isEqualTo(429);

        Response reset = admin.post("/reset", "bucket=real");
        assertThat(reset.status()).isEqualTo(503);
        assertThat(reset.body()).contains("which fail = local uses, was reset", "Redis did not confirm");
        gateway.awaitDiagnostic("key_reset bucket=real confirmed=false");
        assertThat(gateway.get("/real").status()).isEqualTo(200);
    }

    @Test
    void eachWorkerWarnsOnceInPlainWords() {
        admin.post("/log-level", "level=debug");
        Await.until(
                "attempts go on",
                () -> admin.metrics().getOrDefault("rl_gateway_events_total{event=\"redis_retry\"}", 0.0) >= 4);
        assertThat(gateway.diagnostics().lines().filter(line -> line.contains("redis_unavailable")))
                .hasSize(2)
                .allMatch(line -> line.endsWith(" reason=\"connection refused\""));
    }
}
