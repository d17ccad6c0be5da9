package rlgateway.app.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rlgateway.observe.Sha256;
import rlgateway.testing.AdminClient;
import rlgateway.testing.Backend;
import rlgateway.testing.RunningGateway;
import rlgateway.testing.Tool;
import rlgateway.testing.Wire;

class MetricsTest {
    @Test
    void countsAreTrueSurviveAReloadAndPassPromtool(@TempDir Path folder) throws Exception {
        try (Backend backend = new Backend(Backend::echo)) {
            String rules = AdminClient.SETTING + """
                    upstreams.app.servers = ["%s"]
                    buckets.two { key = all, rate = "2/h", in-flight = 9 }
                    buckets.trial { key = all, rate = "1/h", shadow = true }
                    trackers.app {}
                    guards.fast { tracker = app, threshold = 30s }
                    locations = [
                      { name = api, path = "/api", upstream = app, buckets = [two, trial], guards = [fast], reports = [app] }
                    ]
                    """.formatted(backend.url());
            try (RunningGateway gateway = RunningGateway.start(rules)) {
                AdminClient admin = AdminClient.of(gateway);
                assertThat(admin.metrics())
                        .containsEntry("rl_gateway_requests_total{location=\"api\",outcome=\"denied\"}", 0.0);
                List.of("/api", "/api", "/api", "/elsewhere").forEach(gateway::get);
                gateway.log(4);
                assertThat(gateway.reload(rules.replace("shadow = true", "shadow = false")))
                        .isEmpty();

                assertThat(admin.metrics())
                        .containsAllEntriesOf(Map.of(
                                "rl_gateway_requests_total{location=\"api\",outcome=\"allowed\"}", 2.0,
                                "rl_gateway_requests_total{location=\"api\",outcome=\"denied\"}", 1.0,
                                "rl_gateway_requests_total{location=\"-\",outcome=\"refused\"}", 1.0,
                                "rl_gateway_responses_total{status=\"4xx\"}", 2.0,
                                "rl_gateway_denials_total{rule=\"two\",shadow=\"false\"}", 1.0,
                                "rl_gateway_admission_seconds_count", 3.0,
                                "rl_gateway_upstream_seconds_bucket{upstream=\"app\",le=\"60.0\"}", 2.0,
                                "rl_gateway_guard_threshold_seconds{guard=\"fast\"}", 30.0,
                                "rl_gateway_slots_held{bucket=\"two\"}", 0.0,
                                "rl_gateway_events_total{event=\"reloaded\"}", 1.0))
                        .containsEntry(
                                "rl_gateway_upstream_healthy{server=\"127.0.0.1:" + backend.port()
                                        + "\",upstream=\"app\"}",
                                1.0)
                        .containsEntry("rl_gateway_denials_total{rule=\"trial\",shadow=\"false\"}", 0.0)
                        .doesNotContainKey("rl_gateway_denials_total{rule=\"two\",shadow=\"true\"}")
                        .hasEntrySatisfying(
                                "rl_gateway_denials_total{rule=\"trial\",shadow=\"true\"}",
                                count -> assertThat(count).isPositive());

                System.gc();
                Path scrape = Files.writeString(
                        folder.resolve("scrape"), admin.get("/metrics").body());
                assertThat(Tool.run(new ProcessBuilder("promtool", "check", "metrics").redirectInput(scrape.toFile())))
                        .isEmpty();
            }
        }
    }

    @Test
    void aHundredThousandKeysAddNoSeriesAndDoNotHideTheHeaviest() throws Exception {
        try (RunningGateway gateway = RunningGateway.start(AdminClient.SETTING + """
                        access-log.path = off
                        trusted-proxies = ["127.0.0.1"]
                        buckets.all { key = all, rate = "50000/h" }
                        buckets.ip { key = "$remote_addr", rate = "1/h" }
                        locations = [ { name = all, buckets = [all, ip], respond { status = 204 } } ]
                        """);
                Wire wire = gateway.connect()) {
            AdminClient admin = AdminClient.of(gateway);
            Set<String> before = seriesOfTraffic(admin);

            for (int first = 0; first < 100_000; first += 100) {
                StringBuilder requests = new StringBuilder();
                for (int key = first; key <= first + 100; key++) {
                    String client = key == first + 100
                            ? "192.0.2.1"
                            : "10." + (key >> 16) + "." + (key >> 8 & 255) + "." + (key & 255);
                    requests.append("GET /" + key + " HTTP/1.1\r\nHost: a\r\nX-Forwarded-For: " + client + "\r\n\r\n");
                }
                wire.send(requests.toString());
                for (int answers = 0; answers <= 100; answers++) {
                    wire.response();
                }
            }

            admin.awaitMetric("rl_gateway_requests_total{location=\"all\",outcome=\"denied\"}", 51_000);
            assertThat(seriesOfTraffic(admin)).isEqualTo(before);
            assertThat(mostDenied(admin)).containsExactly("all", "192.0.2.1");
        }
    }

    /** The JVM's series come with its first collections, and an event's with its first time. */
    private static Set<String> seriesOfTraffic(AdminClient admin) {
        return admin.metrics().keySet().stream()
                .filter(series -> !series.startsWith("jvm_gc") && !series.startsWith("rl_gateway_events"))
                .collect(Collectors.toSet());
    }

    private static List<String> mostDenied(AdminClient admin) {
        return admin.status().getJsonArray("most_denied").stream()
                .map(entry -> ((JsonObject) entry).getString("key"))
                .toList();
    }

    @Test
    void whateverMayBeACredentialIsMasked() throws Exception {
        try (RunningGateway gateway = RunningGateway.start(AdminClient.SETTING + """
                variables.plan { by = "$http_x_key", cases { short = free }, default = unknown }
                buckets.key { key = "k:$http_x_key", rate = "1/h" }
                buckets.mixed { key = "$plan $remote_addr $arg_t $uri", rate = "1/h" }
                locations = [
                  { path = "/key", buckets = [key], respond { status = 200 } }
                  { path = "/mixed", buckets = [mixed], respond { status = 200 } }
                ]
                """)) {
            String key = "planted-0123456789abcdefghij";
            for (int round = 0; round < 2; round++) {
                gateway.get("/key", "X-Key: " + key);
                gateway.get("/key", "X-Key: Basic planted-and-long-enough");
                gateway.get("/key");
                gateway.get("/mixed/planted?t=planted", "X-Key: short");
            }
            gateway.log(8);

            AdminClient admin = AdminClient.of(gateway);
            String digest = HexFormat.of().formatHex(Sha256.newDigest().digest(key.getBytes(UTF_8)));
            assertThat(mostDenied(admin))
                    .hasSize(4)
                    .contains("sha256:" + digest.substring(0, 8), "127.0.0.1")
                    .anyMatch(shown -> shown.matches("masked:\\w{8}"))
                    .anyMatch(shown -> shown.matches("free 127.0.0.1 masked:\\w{8} masked:\\w{8}"));
            assertThat(admin.status() + admin.get("/metrics").body()).doesNotContain("planted");
        }
    }
}
