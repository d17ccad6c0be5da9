package rlgateway.app.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rlgateway.engine.redis.RedisServer;
import rlgateway.testing.AdminClient;
import rlgateway.testing.Await;
import rlgateway.testing.Backend;
import rlgateway.testing.Response;
import rlgateway.testing.RunningGateway;
import rlgateway.testing.Wire;

class AdminCommandsTest {
    private static final String RULES = AdminClient.SETTING + """
            trusted-proxies = ["127.0.0.1"]
            buckets {
              ip    { key = "$remote_addr", rate = "1/h" }
              user  { key = "user:$http_x_user", rate { by = "$http_x_plan", cases { pro = "1/d" }, default = "1/h" } }
              pair  { key = "$http_x_user $remote_addr", rate = "1/h" }
              whole { key = all, rate = "1/h" }
              slots { key = all, in-flight = 5 }
            }
            locations = [
              { path = "/ip", buckets = [ip], respond { status = 200 } }
              { path = "/user", buckets = [user], respond { status = 200 } }
              { path = "/pair", buckets = [pair], respond { status = 200 } }
              { path = "/whole", buckets = [whole, slots], respond { status = 200 } }
            ]
            """;

    private static final RunningGateway GATEWAY = RunningGateway.start(RULES);
    private static final AdminClient ADMIN = AdminClient.of(GATEWAY);

    @AfterAll
    static void stop() {
        GATEWAY.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /ip    | X-Forwarded-For: 192.0.2.1       | A: b        | ?bucket=ip&key=192.0.2.1 | ''
            /ip    | X-Forwarded-For: 2001:db8:0:1::1 | A: b        | ''           | bucket=ip&key=2001:DB8:0:1::9
            /ip    | X-Forwarded-For: 2001:db8:0:2::1 | A: b        | ?bucket=ip   | key=2001:db8:0:2::/64
            /user  | X-User: a;b c                    | X-Plan: pro | ''           | bucket=user&key=a;b%20c
            /user  | X-User: ann                      | A: b        | ''           | {"bucket": "user", "key": "ann"}
            /user  | X-Forwarded-For: 192.0.2.2       | A: b        | ''           | bucket=user&address=192.0.2.2
            /pair  | X-User: bob                      | A: b        | ?bucket=pair | {"key": ["bob", "127.0.0.1"]}
            /whole | A: b                             | A: b        | ''           | bucket=whole
            """)
    void resetForgetsTheKey(String path, String header, String another, String query, String body) {
        assertThat(GATEWAY.get(path, header, another).status()).isEqualTo(200);
        assertThat(GATEWAY.get(path, header, another).status()).isEqualTo(429);

        assertThat(ADMIN.post("/reset" + query, body).status()).isEqualTo(200);

        assertThat(GATEWAY.get(path, header, another).status()).isEqualTo(200);
        assertThat(GATEWAY.get(path, header, another).status()).isEqualTo(429);
    }

    @Test
    void onRedisAResetReachesAnotherGatewayAndSaysWhenItFails() {
        try (RedisServer redis = RedisServer.start()) {
            String rules = RULES + "defaults.fail = close\nengine { type = redis, timeout = 10s, url = \"" + redis.url()
                    + "\" }\n";
            try (RunningGateway one = RunningGateway.start(rules);
                    RunningGateway other = RunningGateway.start(rules)) {
                assertThat(one.get("/ip").status()).isEqualTo(200);
                assertThat(other.get("/ip").status()).isEqualTo(429);

                assertThat(AdminClient.of(one)
                                .post("/reset", "bucket=ip&key=127.0.0.1")
                                .status())
                        .isEqualTo(200);
                Await.until("the other gateway admits", () -> other.get("/ip").status() == 200);

                redis.kill();
                assertThat(AdminClient.of(one)
                                .post("/reset", "bucket=ip&key=127.0.0.1")
                                .status())
                        .isEqualTo(503);
                assertThat(AdminClient.of(one).get("/warm").status()).isEqualTo(503);
            }
        }
    }

    @Test
    void resetLeavesOtherKeysAloneAndLogsNoKey() {
        GATEWAY.get("/user", "X-User: kept");
        assertThat(ADMIN.post("/reset", "bucket=user&key=planted-key").body()).doesNotContain("planted-key");
        assertThat(GATEWAY.get("/user", "X-User: kept").status()).isEqualTo(429);
        GATEWAY.awaitDiagnostic("key_reset bucket=user");
        assertThat(GATEWAY.diagnostics()).doesNotContain("planted-key");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /reset     | ''                          | 400 | bucket must be one of
            /reset     | bucket=absent&key=a         | 404 | ip, pair, slots
            /reset     | bucket=pair&key=a           | 400 | once for each variable
            /reset     | bucket=ip&key=nonsense      | 400 | IP address
            /reset     | bucket=ip&address=192.0.2.1 | 400 | when-missing
            /reset     | bucket=slots                | 409 | no rate
            /reset     | bucket=ip&kye=1             | 400 | only arguments
            /reset     | {"bucket":                  | 400 | JSON
            /reset     | bucket=%zz                  | 400 | form
            /log-level | level=loud                  | 400 | debug, info
            /log-level | seconds=3601                | 400 | 0 to 3600
            /log-level | seconds=1&seconds=2         | 400 | more than once
            """)
    void aMistakeIsNamed(String path, String body, int status, String words) {
        Response response = ADMIN.post(path, body);
        assertThat(response.status()).isEqualTo(status);
        assertThat(response.json().getJsonArray("errors").getString(0)).contains(words);
    }

    @Test
    void anOversizedBodyIsRefused() {
        assertThat(ADMIN.post("/reset", "x".repeat(200_000)).status()).isEqualTo(413);
    }

    @Test
    void theLogLevelChangesForATime() {
        assertThat(ADMIN.post("/log-level", "").json().getInteger("seconds")).isEqualTo(300);
        assertThat(ADMIN.status().getString("log_level")).isEqualTo("debug");
        ADMIN.post("/log-level?level=DEBUG&seconds=1", "");
        Await.until(
                "the level is back", () -> ADMIN.status().getString("log_level").equals("info"));

        ADMIN.post("/log-level", "");
        assertThat(ADMIN.post("/log-level", "seconds=0").json().getString("level"))
                .isEqualTo("info");
        assertThat(ADMIN.status().getString("log_level")).isEqualTo("info");
    }

    @Test
    void reloadAnswersWithTheErrors() throws IOException {
        GATEWAY.reload(RULES + "wokers = 3\n");
        Response refused = ADMIN.post("/reload", "");
        assertThat(refused.status()).isEqualTo(422);
        assertThat(refused.json().getJsonArray("errors").getString(0)).contains(".conf:", "wokers");
        assertThat(ADMIN.status().getJsonObject("reload").getBoolean("ok")).isFalse();
        assertThat(ADMIN.metrics()).containsEntry("rl_gateway_last_reload_successful", 0.0);

        GATEWAY.reload(RULES);
        assertThat(ADMIN.post("/reload", "").status()).isEqualTo(200);
        assertThat(ADMIN.metrics()).containsEntry("rl_gateway_last_reload_successful", 1.0);
    }

    @Test
    void warmAsksFromEveryWorker() {
        assertThat(ADMIN.get("/warm").json().getJsonArray("workers"))
                .map(worker -> ((JsonObject) worker).getInteger("worker") + ((JsonObject) worker).getString("verdict"))
                .containsExactly("0allow", "1allow");
    }

    @Test
    void aDrainTurnsOnlyReadinessOff() throws Exception {
        CompletableFuture<HttpServerRequest> held = new CompletableFuture<>();
        try (Backend backend = new Backend(held::complete);
                RunningGateway gateway = RunningGateway.start(
                        AdminClient.SETTING + "locations = [ { upstream = \"" + backend.url() + "\" } ]");
                Wire client = gateway.connect()) {
            AdminClient admin = AdminClient.of(gateway);
            assertThat(admin.get("/ready").status()).isEqualTo(200);
            client.request("GET", "/");
            held.get();
            FutureTask<Boolean> drain = new FutureTask<>(() -> {
                gateway.gateway().drain();
                return true;
            });
            new Thread(drain).start();

            Await.until("it is not ready", () -> admin.get("/ready").status() == 503);
            assertThat(admin.get("/live").status()).isEqualTo(200);
            assertThat(admin.metrics()).containsEntry("rl_gateway_draining", 1.0);
            held.get().response().end();
            drain.get();
        }
    }
}
