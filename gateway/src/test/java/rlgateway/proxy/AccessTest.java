package rlgateway.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static rlgateway.rules.token.TestIssuer.claims;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rlgateway.rules.token.TestIssuer;
import rlgateway.testing.Backend;
import rlgateway.testing.Response;
import rlgateway.testing.RunningGateway;

/** Tokens, {@code allow}, {@code require}, {@code when}, tables and CORS, through real sockets. */
class AccessTest {
    private static final TestIssuer ISSUER = new TestIssuer("ES256", "current");
    private static final String ORIGIN = "Origin: https://app.example.test";

    private static Backend backend;
    private static Backend provider;
    private static RunningGateway gateway;

    @BeforeAll
    static void start() {
        backend = new Backend(Backend::echo);
        provider = new Backend(request -> request.response().end(TestIssuer.jwks(ISSUER)));
        gateway = RunningGateway.start("""
                log-level = debug
                resolver.servers = ["127.0.0.1:9"]
                jwt { jwks-url = ${KEYS}, issuer = "https://id.example.test", audience = api }
                variables.agent { by = "$http_user_agent", cases { "~bot|crawler" = bot }, default = human }
                variables.zone { by = "$remote_addr", networks { "127.0.9.0/24" = inside }, default = outside }
                buckets {
                  plan {
                    key = "$jwt_sub"
                    rate { by = "${jwt_org.plan}", cases { pro = "3/h", staff = off }, default = "1/h" }
                  }
                  everyone { key = all, rate = "1/h" }
                  browsers { key = all, rate = "1/h" }
                  bots { key = all, rate = "1/h" }
                  priced { key = "$remote_addr", rate = "6/h", cost { by = "$zone", cases { inside = 2 }, default = 3 } }
                }
                defaults.upstream = ${BACKEND}
                locations = [
                  { path = "/me", auth = jwt, request-headers { X-User = "$jwt_sub" } }
                  { path = "/admin", auth = jwt, require { "$jwt_roles" = ["~(^|,)admin(,|$)"] } }
                  { path = "/plan", buckets = [plan] }
                  { path = "/partner", allow = ["127.0.7.0/24"], auth = jwt, require { "$jwt_sub" = [ann] }
                    buckets = [everyone] }
                  { path = "/app", methods = [PUT], auth = jwt, buckets = [browsers]
                    cors { origins = ["https://app.example.test"] } }
                  { path = "/pages", when { "$agent" = [bot] }, buckets = [bots] }
                  { path = "/priced", buckets = [priced] }
                  { path = "/" }
                ]
                """, Map.of("KEYS", provider.url() + "/keys", "BACKEND", backend.url()));
    }

    @AfterAll
    static void stop() {
        gateway.close();
        backend.close();
        provider.close();
    }

    private static String bearer(JsonObject claims) {
        return "Authorization: Bearer " + ISSUER.token(claims);
    }

    private static List<Integer> statuses(int times, String from, String target, String... headers) {
        return IntStream.range(0, times)
                .mapToObj(each -> gateway.getFrom(from, target, headers).status())
                .toList();
    }

    @Test
    void onlyAValidTokenReachesTheBackend() {
        int before = backend.requests();
        String forged = new TestIssuer("ES256", "current").token(claims("ann"));
        for (String header : List.of(
                "X-User: ann",
                "Authorization: Bearer",
                "Authorization: Basic YW5uOg==",
                "Authorization: Bearer " + forged,
                bearer(claims("ann").put("exp", 1)))) {
            Response refused = gateway.get("/me", header);
            assertThat(refused.status()).as(header).isEqualTo(401);
            assertThat(refused.header("WWW-Authenticate")).startsWith("Bearer");
        }
        assertThat(backend.requests()).isEqualTo(before);
        gateway.awaitDiagnostic("expired");
        assertThat(gateway.diagnostics()).doesNotContain(forged);
    }

    @Test
    void aBodyArrivesWholeAfterItsTokenHasBeenChecked() {
        String body = "x".repeat(100_000);
        String lowerCaseScheme = bearer(claims("ann")).replace("Bearer", "bearer");
        JsonObject seen = gateway.send("POST", "/me", body, lowerCaseScheme, "X-User: root")
                .json();
        assertThat(seen.getString("body")).isEqualTo(body);
        assertThat(seen.getJsonObject("headers").getString("x-user")).isEqualTo("ann");
    }

    @Test
    void twoDifferentTokensAreRefused() {
        assertThat(gateway.get("/me", bearer(claims("ann")), bearer(claims("root")))
                        .status())
                .isEqualTo(400);
    }

    @Test
    void aRoleIsFoundInAListOfRoles() {
        assertThat(gateway.get("/admin", bearer(claims("a").put("roles", JsonArray.of("dev", "admin"))))
                        .status())
                .isEqualTo(200);
        assertThat(gateway.get("/admin", bearer(claims("a").put("roles", JsonArray.of("not-admin"))))
                        .status())
                .isEqualTo(403);
    }

    @Test
    void onlyAVerifiedClaimChoosesThePlanAndTheCounter() {
        JsonObject pro = claims("pat").put("org", JsonObject.of("plan", "pro"));
        JsonObject staff = claims("sam").put("org", JsonObject.of("plan", "staff"));
        String forged = "Authorization: Bearer " + new TestIssuer("ES256", "current").token(staff);

        assertThat(statuses(4, "127.0.0.1", "/plan", bearer(pro))).containsExactly(200, 200, 200, 429);
        assertThat(statuses(1, "127.0.0.2", "/plan", bearer(pro.put("jti", "new"))))
                .containsExactly(429);
        assertThat(statuses(4, "127.0.0.1", "/plan", bearer(staff))).containsOnly(200);
        assertThat(statuses(2, "127.0.0.1", "/plan", forged)).containsExactly(200, 429);
    }

    @Test
    void aRefusalSpendsNothing() {
        String ann = bearer(claims("ann"));
        assertThat(statuses(1, "127.0.8.1", "/partner", ann, "X-Forwarded-For: 127.0.7.1"))
                .containsExactly(403);
        assertThat(statuses(1, "127.0.7.1", "/partner?anonymous")).containsExactly(401);
        assertThat(statuses(1, "127.0.7.1", "/PARTNER/", bearer(claims("bob")))).containsExactly(403);
        assertThat(statuses(2, "127.0.7.1", "/partner", ann)).containsExactly(200, 429);
        assertThat(gateway.logOf("/partner?anonymous").getString("outcome")).isEqualTo("refused");
    }

    @Test
    void aPreflightIsFreeAndAScriptCanReadEveryRefusal() {
        Response preflight = gateway.send(
                "OPTIONS",
                "/app",
                "",
                ORIGIN,
                "Access-Control-Request-Method: PUT",
                "Access-Control-Request-Headers: authorization");
        assertThat(preflight.status()).isEqualTo(204);
        assertThat(preflight.header("Access-Control-Allow-Methods")).isEqualTo("PUT");
        assertThat(preflight.header("Access-Control-Allow-Headers")).isEqualTo("authorization");

        String ann = bearer(claims("ann"));
        List<Response> answers = List.of(
                gateway.send("PUT", "/app", "", ORIGIN),
                gateway.send("PUT", "/app", "", ORIGIN, ann),
                gateway.send("PUT", "/app", "", ORIGIN, ann));
        assertThat(answers).map(Response::status).containsExactly(401, 200, 429);
        assertThat(answers).allSatisfy(answer -> {
            assertThat(answer.header("Access-Control-Allow-Origin")).isEqualTo("https://app.example.test");
            assertThat(answer.header("Access-Control-Expose-Headers")).contains("Retry-After", "RateLimit");
        });
        assertThat(gateway.send("PUT", "/app", "", ORIGIN + ".other.test").header("Access-Control-Allow-Origin"))
                .isNull();
    }

    @Test
    void whenSendsOthersOnToTheNextLocation() {
        assertThat(statuses(2, "127.0.0.1", "/pages", "User-Agent: a crawler")).containsExactly(200, 429);
        assertThat(statuses(2, "127.0.0.1", "/pages", "User-Agent: a browser")).containsOnly(200);
        assertThat(statuses(1, "127.0.0.1", "/pages", "User-Agent: a browser", "User-Agent: a crawler"))
                .containsExactly(400);
    }

    @Test
    void aTableSetsTheCost() {
        assertThat(statuses(4, "127.0.9.1", "/priced")).containsExactly(200, 200, 200, 429);
        assertThat(statuses(3, "127.0.10.1", "/priced")).containsExactly(200, 200, 429);
    }

    @Test
    void aReloadWithdrawsAKeyAndItsCachedTokens(@TempDir Path dir) throws IOException {
        var next = new TestIssuer("EdDSA", "next");
        Path keys = Files.writeString(dir.resolve("keys.json"), TestIssuer.jwks(ISSUER));
        String old = bearer(claims("ann"));
        try (var rotating = RunningGateway.start("""
                jwt { jwks-file = ${KEYS}, issuer = "https://id.example.test", audience = api }
                locations = [ { path = "/", auth = jwt, respond { status = 200 } } ]
                """, Map.of("KEYS", keys.toString()))) {
            assertThat(rotating.get("/", old).status()).isEqualTo(200);
            Files.writeString(keys, "{\"keys\": [");
            assertThat(rotating.gateway().reload()).isNotEmpty();
            assertThat(rotating.get("/", old).status()).isEqualTo(200);

            Files.writeString(keys, TestIssuer.jwks(next));
            assertThat(rotating.gateway().reload()).isEmpty();
            assertThat(rotating.get("/", old).status()).isEqualTo(401);
            assertThat(rotating.get("/", "Authorization: Bearer " + next.token(claims("ann")))
                            .status())
                    .isEqualTo(200);
        }
    }
}
