package rlgateway.app.offline;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExplainTest {
    @TempDir
    Path folder;

    private Path file;

    @BeforeEach
    void writeConfiguration() throws IOException {
        file = Files.writeString(folder.resolve("g.conf"), """
                engine { type = ratelimitly, key-file = "only-in-production.key" }
                jwt { jwks-url = "https://id.example.test/keys", issuer = i, audience = a }
                buckets {
                  plan { key = "$jwt_sub", rate { by = "$jwt_plan", cases { pro = "9/min" }, default = "1/min" } }
                  slots { key = "$bearer_token", in-flight = 2, scope = local }
                }
                trackers.db {}
                guards.fast { tracker = db, threshold = 100ms }
                defaults { upstream = "http://127.0.0.1:1", fail = close, fail-status = 503 }
                locations = [
                  { host = other.test }
                  { methods = POST }
                  { path = "/api", when { "$arg_v" = 2 } }
                  { name = api, path = "/api", auth = jwt, buckets = [plan, slots], guards = fast, reports = db }
                ]
                """);
    }

    @Test
    void showsTheLocationWhyNotTheOthersAndEachRule() {
        Run run = Run.of(
                "explain",
                file,
                "GET",
                "/api/x",
                "--claim",
                "sub=ann",
                "--claim",
                "plan=pro",
                "-H",
                "Authorization: Bearer SECRET");

        assertThat(run.status()).as(run.err()).isZero();
        assertThat(run.out())
                .containsSubsequence(
                        "g.conf:11): the host is not other.test",
                        "the method is not POST",
                        "$arg_v is none of the values in when",
                        "api (" + file + ":14)",
                        "plan: 9/min, cost 1; shared through the engine",
                        "key $jwt_sub = ann",
                        "chosen by $jwt_plan = \"pro\"",
                        "slots: in flight 2; counts per process",
                        "fast: passes while db is below 100ms",
                        "fail = close: answer 503",
                        "forward /api/x to http://127.0.0.1:1")
                .doesNotContain("SECRET");
    }

    @Test
    void jsonTellsARefusalAndTheKeyThatWouldCount() {
        JsonObject json = Run.of("explain", file, "GET", "https://x.test/API", "--from", "2001:db8::1", "--json")
                .json();

        assertThat(json.getJsonObject("refused").getInteger("status")).isEqualTo(401);
        assertThat(json.getJsonArray("passed_over").getJsonObject(2).getString("mismatch"))
                .isEqualTo("spelling");
        assertThat(json.getJsonArray("buckets").getJsonObject(0).getMap())
                .containsAllEntriesOf(Map.of("key", "2001:db8::/64", "key_missing", true, "rate", "1/min"));
    }

    @Test
    void aRequestThatGetsNowhereIsExplainedAndWrongUsageIsNot() {
        assertThat(Run.of("explain", file, "GET", "/else").out()).contains("the path is not under /api", "404");
        assertThat(Run.of("explain", file, "GET", "/a/%2e%2e/b").out()).contains("400", "in disguise");
        assertThat(Run.of("explain", file, "GET", "/", "--from", "name").status())
                .isEqualTo(2);
        assertThat(Run.of("check", file).status()).isEqualTo(1);
    }

    @Test
    void saysWhichTablesFellToTheirDefault() throws IOException {
        Files.writeString(file, """
                variables.plan { by = "$http_key", cases { a = pro, b = basic }, default = none }
                buckets.plan { key = all, rate { by = "$plan", cases { pro = "9/min" }, default = "1/min" } }
                locations = [ { buckets = [plan], respond {} } ]
                """);
        assertThat(Run.of("explain", file, "GET", "/", "-H", "Key: a").out()).doesNotContain("default");
        assertThat(Run.of("explain", file, "GET", "/", "-H", "Key: b").out())
                .contains("rate takes its default")
                .doesNotContain("$plan takes");
        assertThat(Run.of("explain", file, "GET", "/", "-H", "Key: c").out())
                .containsSubsequence("$plan takes its default", "rate takes its default");
    }

    @Test
    void refusesTheRequestLinesThatTheProxyRefuses() {
        assertThat(Run.of("explain", file, "CONNECT", "/").out()).contains("405", "no tunnels");
    }

    @Test
    void warningsAreMarkedAndCheckCountsThem() throws IOException {
        Files.writeString(file, """
                buckets.a { key = all, rate = "1/s" }
                buckets.b { key = all, rate = "1/s" }
                locations = [ { respond {} } ]
                """);
        Run check = Run.of("check", file);
        assertThat(check.status()).isZero();
        assertThat(check.out().strip()).endsWith("engine local; 2 warnings");
        assertThat(check.err().lines()).hasSize(2).allMatch(line -> line.startsWith("warning: " + file + ":"));
        assertThat(Run.of("explain", file, "GET", "/").err()).isEqualTo(check.err());
    }
}
