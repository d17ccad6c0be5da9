package rlgateway.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rlgateway.responder.Mode;
import rlgateway.responder.Responder;
import rlgateway.testing.AdminClient;
import rlgateway.testing.Await;
import rlgateway.testing.Backend;
import rlgateway.testing.RunningGateway;
import rlgateway.testing.Tool;

/** Holds the alerts, the dashboard and the manual to what a real gateway reports. */
class MonitoringTest {
    private static final Pattern METRIC = Pattern.compile("\\b(rl_gateway|jvm|process)_[a-z_]*[a-z]\\b");

    private static Responder engine;
    private static Backend backend;
    private static RunningGateway gateway;
    private static AdminClient admin;

    @TempDir
    Path folder;

    @BeforeAll
    static void start() throws Exception {
        engine = Responder.start();
        backend = new Backend(Backend::echo);
        gateway = RunningGateway.start(AdminClient.SETTING
                + """
                resolver.servers = ["127.0.0.1:%d"]
                engine { type = ratelimitly, key = "%s", tenant = "%s", breaker.failures = 2 }
                buckets.ip { key = "$remote_addr", rate = "1000/s" }
                buckets.slots { key = all, in-flight = adaptive, scope = local }
                trackers.app { ttl = 5min, min-samples = 1 }
                guards.fast { tracker = app, threshold = 30s }
                locations = [
                  { name = own, path = "/own", buckets = [ip], fail = local, respond {} }
                  { name = api, upstream = "%s", buckets = [ip, slots], guards = [fast], reports = [app], fail = open }
                ]
                """.formatted(engine.dns().address().getPort(), engine.keyText(), engine.tenant(), backend.url()));
        admin = AdminClient.of(gateway);
        recover();
    }

    @AfterAll
    static void stop() throws Exception {
        gateway.close();
        backend.close();
        engine.close();
    }

    private static void recover() {
        engine.mode(Mode.REAL);
        trafficUntil("rl_gateway_breaker_open", 0);
        Await.until("every worker gets verdicts", () -> admin.get("/warm").status() == 200);
    }

    private static void trafficUntil(String series, double value) {
        Await.until(series + " is " + value, () -> {
            assertThat(gateway.get("/").status()).isEqualTo(200);
            return admin.metrics().get(series) == value;
        });
    }

    /** Each scrape stands for one minute. */
    @Test
    void anEngineOutageFiresItsAlertsAndRecoveryEndsThem() throws Exception {
        List<Map<String, Double>> scrapes = new ArrayList<>(List.of(admin.metrics(), admin.metrics()));

        engine.mode(Mode.DROP);
        trafficUntil("rl_gateway_breaker_open", 1);
        String failedOpen = "rl_gateway_requests_total{location=\"api\",outcome=\"fail-open\"}";
        while (scrapes.size() < 6) {
            double before = admin.metrics().get(failedOpen);
            gateway.get("/");
            Await.until("it is counted", () -> admin.metrics().get(failedOpen) > before);
            gateway.get("/own");
            admin.awaitMetric("rl_gateway_requests_total{location=\"own\",outcome=\"fail-local\"}", scrapes.size() - 1);
            scrapes.add(admin.metrics());
        }
        Await.until("/warm fails", () -> admin.get("/warm").status() == 503);
        assertThat(admin.get("/warm").body()).contains("\"engine_error\":\"timeout\"");
        assertThat(admin.get("/ready").status()).isEqualTo(200);
        assertThat(admin.status().getJsonObject("engine").getString("breaker")).isEqualTo("open");

        recover();
        scrapes.addAll(List.of(admin.metrics(), admin.metrics(), admin.metrics()));

        List<JsonObject> series = scrapes.get(0).keySet().stream()
                .filter(name -> name.startsWith("rl_gateway_"))
                .map(name -> JsonObject.of(
                        "series",
                        name,
                        "values",
                        scrapes.stream()
                                .map(scrape -> scrape.get(name).toString())
                                .collect(Collectors.joining(" "))))
                .toList();
        JsonObject drill = JsonObject.of(
                "interval",
                "1m",
                "input_series",
                series,
                "promql_expr_test",
                List.of(
                        firing("1m"),
                        firing("5m", "RlGatewayBreakerOpen", "RlGatewayFailingLocal", "RlGatewayFailingOpen"),
                        firing("8m")));
        Path file = Files.writeString(
                folder.resolve("drill.yml"),
                JsonObject.of(
                                "rule_files",
                                List.of(DockerFiles.path("prometheus/alerts.yml")
                                        .toString()),
                                "tests",
                                List.of(drill))
                        .encodePrettily());
        assertThat(Tool.run("promtool", "test", "rules", file.toString())).contains("SUCCESS");
    }

    private static JsonObject firing(String time, String... alerts) {
        JsonArray samples = new JsonArray();
        for (String alert : alerts) {
            samples.add(JsonObject.of("labels", "{alertname=\"" + alert + "\"}", "value", 1));
        }
        return JsonObject.of(
                "expr",
                "sum by (alertname) (ALERTS{alertstate=\"firing\"})",
                "eval_time",
                time,
                "exp_samples",
                samples);
    }

    @Test
    void aRemoteGuardShowsTheLatencyThatVerdictsGive() {
        Await.until("a verdict gives a latency", () -> {
            gateway.get("/");
            return admin.metrics().get("rl_gateway_guard_latency_seconds{guard=\"fast\"}") > 0;
        });
    }

    @Test
    void ratelimitlySaysThatItCannotReset() {
        assertThat(admin.post("/reset", "bucket=ip&key=127.0.0.1").status()).isEqualTo(409);
    }

    @Test
    void alertsDashboardAndManualNameOnlyMetricsThatExist() throws Exception {
        Set<String> scraped = namesIn(admin.get("/metrics").body());
        assertThat(namesIn(DockerFiles.text("prometheus/alerts.yml")))
                .isNotEmpty()
                .isSubsetOf(scraped);
        assertThat(namesIn(DockerFiles.text("grafana/dashboard.json")))
                .isNotEmpty()
                .isSubsetOf(scraped);
        assertThat(namesIn(Files.readString(Path.of("../runbook/admin.md"))))
                .isSubsetOf(scraped)
                .containsAll(scraped.stream()
                        .filter(name ->
                                name.startsWith("rl_gateway_") && !name.matches(".*_seconds_(bucket|count|sum)"))
                        .toList());
    }

    private static Set<String> namesIn(String text) {
        return METRIC.matcher(text).results().map(MatchResult::group).collect(Collectors.toSet());
    }

    @Test
    void prometheusAcceptsItsFilesAndTheDashboardsQueries() throws Exception {
        Tool.run(
                "promtool",
                "check",
                "config",
                DockerFiles.path("prometheus/prometheus.yml").toString());

        List<String> queries = new JsonObject(DockerFiles.text("grafana/dashboard.json"))
                .getJsonArray("panels").stream()
                        .flatMap(panel -> ((JsonObject) panel).getJsonArray("targets").stream())
                        .map(target -> ((JsonObject) target).getString("expr").replace("$__rate_interval", "1m"))
                        .toList();
        List<JsonObject> rules = IntStream.range(0, queries.size())
                .mapToObj(at -> JsonObject.of("record", "panel" + at, "expr", queries.get(at)))
                .toList();
        Path file = Files.writeString(
                folder.resolve("panels.yml"),
                JsonObject.of("groups", List.of(JsonObject.of("name", "panels", "rules", rules)))
                        .encodePrettily());
        assertThat(Tool.run("promtool", "check", "rules", file.toString())).contains(queries.size() + " rules found");
    }
}
