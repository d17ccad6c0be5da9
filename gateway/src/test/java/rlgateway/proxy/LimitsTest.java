package rlgateway.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import rlgateway.testing.Backend;
import rlgateway.testing.Response;
import rlgateway.testing.RunningGateway;

/** Who gets counted, and what a limit then admits, through real sockets. */
class LimitsTest {
    @AutoClose
    private final Backend backend = new Backend(Backend::echo);

    @AutoClose
    private RunningGateway gateway;

    private void start(String hocon) {
        gateway = RunningGateway.start("defaults.upstream = \"" + backend.url() + "\"\n" + hocon);
    }

    private void limitAll(String key, String rate, String more) {
        start("buckets.b { key = \"%s\", rate = \"%s\" }\nlocations = [ { path = \"/\", buckets = [b] } ]\n%s"
                .formatted(key, rate, more));
    }

    private List<Integer> statuses(int times, String target, String... headers) {
        return IntStream.range(0, times)
                .mapToObj(each -> gateway.get(target, headers).status())
                .toList();
    }

    private List<Integer> statusesWith(String... headers) {
        return Stream.of(headers)
                .map(header -> gateway.get("/", header).status())
                .toList();
    }

    @Test
    void aForgedAddressLeftOfTheRealOneChangesNothing() {
        limitAll("$remote_addr", "2/min", "trusted-proxies = [\"127.0.0.1\"]");
        assertThat(statusesWith(
                        "X-Forwarded-For: 192.0.2.1, 203.0.113.9",
                        "X-Forwarded-For: 192.0.2.2, 203.0.113.9:4711",
                        "X-Forwarded-For: 192.0.2.3\r\nX-Forwarded-For: ::ffff:203.0.113.9",
                        "X-Forwarded-For: 203.0.113.10"))
                .containsExactly(200, 200, 429, 200);
    }

    @Test
    void anUntrustedPeersHeaderIsIgnoredAndPointedOutOnce() {
        limitAll("$remote_addr", "2/min", "");
        assertThat(statusesWith(
                        "X-Forwarded-For: 192.0.2.1", "X-Forwarded-For: 192.0.2.2", "X-Forwarded-For: 192.0.2.3"))
                .containsExactly(200, 200, 429);
        gateway.awaitDiagnostic("trusted-proxies");
        assertThat(gateway.log(3))
                .allMatch(line -> line.getString("remote_addr").equals("127.0.0.1"));
        assertThat(gateway.diagnostics()).containsOnlyOnce("untrusted_proxy");
    }

    @Test
    void anIpv6ClientCountsAsItsPrefix() {
        limitAll("$remote_addr", "1/min", "trusted-proxies = [\"127.0.0.0/8\"]\nclient-ip-header = Forwarded");
        assertThat(statusesWith(
                        "Forwarded: for=\"[2001:db8:0:1::1]\"",
                        "Forwarded: proto=https;For=\"[2001:DB8:0:1::2]:80\"",
                        "Forwarded: for=\"[2001:db8:0:2::1]\""))
                .containsExactly(200, 429, 200);
    }

    @Test
    void clientsThatLeaveTheKeyOutCountByAddress() {
        limitAll("$http_x_api_key", "1/min", "");
        assertThat(Stream.of("127.0.0.2", "127.0.0.3", "127.0.0.2", "127.0.0.3")
                        .map(from -> gateway.getFrom(from, "/").status()))
                .containsExactly(200, 200, 429, 429);
        assertThat(gateway.get("/", "X-Api-Key: 127.0.0.2").status())
                .as("a key that spells an address is not that address")
                .isEqualTo(200);
    }

    @Test
    void noSpellingOfAKeyGetsAFreshCounter() {
        limitAll("$http_x_api_key", "1/min", "");
        assertThat(statusesWith(
                        "X-Api-Key: k",
                        "x-api-key:   k ",
                        "X_Api_Key: k",
                        "X-Api-Key: k\r\nX-Api-Key: k",
                        "X-Api-Key: other\r\nX-Api-Key: k",
                        "X-Api-Key: other\r\nX_API_KEY: k"))
                .containsExactly(200, 429, 429, 429, 400, 400);
        assertThat(backend.requests()).isEqualTo(1);
    }

    @Test
    void noSpellingOfAPathGetsPastItsLimit() {
        start("""
                buckets.login { key = "$remote_addr", rate = "1/min" }
                locations = [ { path = "/public" }, { path = "/login", buckets = [login] }, { path = "/" } ]
                """);
        assertThat(gateway.get("/login").status()).isEqualTo(200);
        for (String target : List.of(
                "/public/../login",
                "//login",
                "/%6cogin",
                "/LOGIN",
                "/login/",
                "/login;a=1",
                "/./login",
                "/%2flogin",
                "http://other.test/login")) {
            assertThat(gateway.get(target).status()).as(target).isEqualTo(429);
        }
        for (String target : List.of(
                "/public/%2e%2e/login",
                "/public/..;/login",
                "/public/..%2Flogin",
                "/public\\..\\login",
                "/login#f",
                "/login%00",
                "/../login",
                "/login%zz",
                "login")) {
            assertThat(gateway.get(target).status()).as(target).isEqualTo(400);
        }
        assertThat(backend.requests()).isEqualTo(1);
    }

    @Test
    void aBurstFromAnIdleClientPasses() {
        limitAll("$remote_addr", "30/s", "");
        assertThat(IntStream.range(0, 5).parallel().map(each -> gateway.get("/").status()))
                .containsOnly(200);
    }

    @Test
    void requestsAtOnceOnSeveralWorkersAdmitExactlyTheLimit() {
        limitAll("all", "10/h", "");
        ExecutorService clients = Executors.newFixedThreadPool(20);
        List<CompletableFuture<Integer>> statuses = IntStream.range(0, 100)
                .mapToObj(each ->
                        CompletableFuture.supplyAsync(() -> gateway.get("/").status(), clients))
                .toList();
        assertThat(statuses.stream().collect(Collectors.groupingBy(CompletableFuture::join, Collectors.counting())))
                .isEqualTo(Map.of(200, 10L, 429, 90L));
        clients.shutdown();
        assertThat(backend.requests()).isEqualTo(10);
        assertThat(gateway.log(100))
                .hasSize(100)
                .extracting(line -> line.getInteger("worker"))
                .contains(0, 1);
    }

    @Test
    void aClientThatObeysRetryAfterPasses() throws InterruptedException {
        limitAll("all", "1/2s", "");
        Response denied = Stream.generate(() -> gateway.get("/"))
                .limit(10)
                .filter(response -> response.status() == 429)
                .findFirst()
                .orElseThrow();
        int seconds = Integer.parseInt(denied.header("Retry-After"));
        assertThat(seconds).isBetween(1, 2);
        Thread.sleep(seconds * 1000L);
        assertThat(gateway.get("/").status()).isEqualTo(200);
    }

    @Test
    void aDenialByOneRuleChargesNoOther() {
        start("""
                buckets { every { key = all, rate = "10/h" }, special { key = all, rate = "3/h" } }
                defaults.buckets = [every]
                locations = [ { path = "/special", buckets = [special] }, { path = "/" } ]
                """);
        assertThat(statuses(5, "/special")).containsExactly(200, 200, 200, 429, 429);
        assertThat(statuses(8, "/other")).containsExactly(200, 200, 200, 200, 200, 200, 200, 429);
        assertThat(gateway.get("/special").json().getJsonArray("violated-policies"))
                .containsExactlyInAnyOrder("every", "special");
    }

    @Test
    void anUnmatchedRequestGets404AndALogLine() {
        start("locations = [ { path = \"/api\", host = \"*.example.test\", methods = [GET] } ]");
        assertThat(gateway.get("/api/x", "Host: A.B.Example.Test.:8443").status())
                .isEqualTo(200);
        assertThat(gateway.get("/apix", "Host: a.example.test").status()).isEqualTo(404);
        assertThat(gateway.get("/api", "Host: example.test").status()).isEqualTo(404);
        assertThat(gateway.send("POST", "/api", "x", "Host: a.example.test").status())
                .isEqualTo(404);
        assertThat(gateway.logOf("/api/x").getString("outcome")).isEqualTo("unprotected");
        assertThat(gateway.logOf("/apix").getMap())
                .containsEntry("outcome", "refused")
                .containsEntry("status", 404)
                .containsEntry("verdict", null);
    }
}
