package rlgateway.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import rlgateway.responder.DnsFixture;
import rlgateway.testing.Await;
import rlgateway.testing.Backend;
import rlgateway.testing.Pki;
import rlgateway.testing.RawBackend;
import rlgateway.testing.RunningGateway;
import rlgateway.testing.Wire;

/** Which server gets a request, and on which connection. */
class UpstreamPoolsTest {
    private static final String OK = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";

    private final List<AutoCloseable> opened = new ArrayList<>();
    private final BlockingQueue<HttpServerRequest> held = new LinkedBlockingQueue<>();
    private final Set<String> sick = ConcurrentHashMap.newKeySet();

    @AutoClose
    private RunningGateway gateway;

    @AfterEach
    void closeAll() throws Exception {
        for (AutoCloseable each : opened) {
            each.close();
        }
    }

    private <T extends AutoCloseable> T open(T resource) {
        opened.add(resource);
        return resource;
    }

    /** A server that answers with its name. */
    private Backend server(String name, String address, int port) {
        return open(new Backend(Backend.options().setHost(address).setPort(port), request -> {
            if (request.path().equals("/hold")) {
                held.add(request);
            } else {
                boolean fails = request.path().equals("/health") && sick.contains(name);
                request.response().setStatusCode(fails ? 500 : 200).end(name);
            }
        }));
    }

    private Backend server(String name) {
        return server(name, "127.0.0.1", 0);
    }

    private void start(String settings, String more, String... servers) {
        gateway = RunningGateway.start("""
                workers = 1
                upstreams.app { servers = ["%s"], %s }
                buckets.two { key = all, rate = "2/h" }
                defaults.upstream = app
                locations = [ { path = "/two", buckets = [two] }, { path = "/api/v1", strip-prefix = true }, { path = "/" } ]
                %s
                """.formatted(String.join("\", \"", servers), settings, more));
    }

    private Set<String> whoAnswers() {
        return IntStream.range(0, 6).mapToObj(each -> gateway.get("/").body()).collect(Collectors.toSet());
    }

    private Wire hold() throws IOException {
        int before = held.size();
        Wire wire = open(gateway.connect().request("GET", "/hold"));
        Await.until("the request is held", () -> held.size() > before);
        return wire;
    }

    @Test
    void idleServersTakeTurnsAndABusyOneIsPassedOver() throws IOException {
        Backend first = server("a");
        start("", "", first.url(), server("b").url());
        assertThat(whoAnswers()).containsExactlyInAnyOrder("a", "b");
        hold();
        assertThat(whoAnswers()).containsExactly(held.element().localAddress().port() == first.port() ? "b" : "a");
    }

    @Test
    void aServerThatRefusesIsLeftOutAndCostsNoRequest() {
        start("", "", "http://127.0.0.1:" + Await.freePort(), server("b").url());
        for (int each = 0; each < 4; each++) {
            assertThat(gateway.send("POST", "/", "a body").body()).isEqualTo("b");
        }
        gateway.awaitDiagnostic("upstream_ejected");
        assertThat(gateway.diagnostics()).containsOnlyOnce("upstream_ejected");
    }

    @Test
    void withAllLeftOutAllAreTried() {
        int port = Await.freePort();
        start("", "", "http://127.0.0.2:" + port, "http://127.0.0.1:" + port);
        assertThat(gateway.get("/").status()).isEqualTo(502);
        server("back", "127.0.0.1", port);
        assertThat(gateway.get("/").body()).isEqualTo("back");
        gateway.awaitDiagnostic("upstream_restored");
    }

    @ParameterizedTest
    @ValueSource(strings = {"http", "h2c"})
    void healthChecksTakeAServerOutAndBringItBack(String scheme) {
        start(
                "health { path = \"/health\", every = 50ms, timeout = 20s }",
                "",
                scheme + "://127.0.0.1:" + server("a").port(),
                server("b").url());
        sick.add("a");
        gateway.awaitDiagnostic("upstream_unhealthy");
        assertThat(whoAnswers()).containsExactly("b");
        sick.clear();
        gateway.awaitDiagnostic("upstream_healthy");
        assertThat(whoAnswers()).containsExactlyInAnyOrder("a", "b");
    }

    @Test
    void everyAddressOfANameIsAServerUntilItsTtlSaysOtherwise() throws IOException {
        int port = server("one").port();
        server("two", "127.0.0.2", port);
        server("three", "127.0.0.3", port);
        DnsFixture dns = open(new DnsFixture());
        start(
                "",
                "resolver.servers = [\"127.0.0.1:%d\"]".formatted(dns.address().getPort()),
                "http://app.test:" + port);
        assertThat(gateway.get("/").json().getString("detail")).contains("no address");

        Duration ttl = Duration.ofSeconds(1);
        dns.publish("app.test", ttl, InetAddress.getLoopbackAddress(), InetAddress.getByName("127.0.0.2"));
        Await.until("both addresses serve", () -> whoAnswers().equals(Set.of("one", "two")));
        dns.publish("app.test", ttl, InetAddress.getByName("127.0.0.3"));
        Await.until("the new address serves alone", () -> whoAnswers().equals(Set.of("three")));

        dns.behave(DnsFixture.Behaviour.SERVFAIL);
        long asked = dns.queries();
        Await.until("the name is asked for again", () -> dns.queries() > asked + 1);
        assertThat(whoAnswers()).containsExactly("three");
    }

    @Test
    void aFullPoolMakesRequestsWaitAndThenAnswers503() throws IOException {
        start("max-connections = 1, connect-timeout = 1s", "", server("a").url());
        Wire first = hold();
        assertThat(gateway.get("/late").status()).isEqualTo(503);
        assertThat(gateway.logOf("/late").getInteger("status")).isEqualTo(503);

        gateway.connect().request("GET", "/hold").close();
        assertThat(gateway.logOf("/hold").getInteger("status")).isEqualTo(499);
        Wire waiting = open(gateway.connect().request("GET", "/"));
        held.remove().response().end();
        assertThat(first.response().status()).isEqualTo(200);
        assertThat(waiting.response().body()).isEqualTo("a");
        assertThat(held).as("a client that left the queue is not forwarded").isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"GET, '', 200", "DELETE, '', 200", "POST, '', 502", "PUT, body, 502"})
    void onlyAnIdempotentRequestWithoutABodyIsSentAgainAndItIsChargedOnce(String method, String body, int status)
            throws IOException {
        AtomicInteger arrived = new AtomicInteger();
        RawBackend backend = open(new RawBackend((line, headers, wire) -> {
            if (arrived.incrementAndGet() == 2) {
                wire.close();
            } else {
                wire.send(OK);
            }
        }));
        start("", "", backend.url());
        gateway.get("/");
        assertThat(gateway.send(method, "/two", body).status()).isEqualTo(status);
        assertThat(arrived).hasValue(status == 200 ? 3 : 2);
        assertThat(gateway.get("/two").status()).isEqualTo(200);
    }

    @Test
    void connectionsAreSharedBetweenHostsAndClosedWhenIdle() throws IOException {
        RawBackend backend = open(new RawBackend((line, headers, wire) -> wire.send(OK)));
        start("idle-timeout = 1500ms", "", backend.url());
        for (int each = 0; each < 5; each++) {
            gateway.get("/", "Host: site" + each + ".test");
        }
        assertThat(backend.connections()).isEqualTo(1);
        Await.until("it is closed", () -> backend.openConnections() == 0);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "HTTP/1.1 200 OK\r\nConnection: close",
                "HTTP/1.0 200 OK",
                "HTTP/1.1 200 OK\r\nKeep-Alive: timeout=0"
            })
    void aConnectionThatItsServerWillCloseIsNotUsedAgain(String head) throws IOException {
        RawBackend backend = open(new RawBackend((line, headers, wire) ->
                wire.send(head + "\r\nContent-Length: 0\r\n\r\n").ends()));
        start("", "", backend.url());
        try (Wire wire = gateway.connect()) {
            wire.send("POST / HTTP/1.1\r\nHost: a\r\n\r\n".repeat(3));
            for (int each = 0; each < 3; each++) {
                assertThat(wire.response().status()).isEqualTo(200);
            }
        }
        assertThat(backend.connections()).isEqualTo(3);
    }

    @ParameterizedTest
    @CsvSource({"/api/v1/users?a=b, /users?a=b", "/api/v1, /", "/api/v1?a, /?a", "/api/v1/a%2Fb, /a%2Fb"})
    void thePrefixIsStrippedAndTheHostReplaced(String sent, String arrives) {
        start(
                "host-header = \"inner.test\"",
                "",
                open(new Backend(Backend::echo)).url());
        JsonObject seen = gateway.get(sent).json();
        assertThat(seen.getString("target")).isEqualTo(arrives);
        assertThat(seen.getJsonObject("headers").getMap())
                .containsEntry("host", "inner.test")
                .containsEntry("x-forwarded-host", "gateway.test");
    }

    @Test
    void anHttpsServerMustProveItsName(@TempDir Path folder) throws Exception {
        Pki pki = new Pki(folder);
        pki.issue("site", Pki.Key.EC_PKCS8, "app", "app.test");
        Backend backend = open(new Backend(
                Backend.options().setSsl(true).setSni(true).setKeyCertOptions(pki.serverKeys("site")),
                request -> request.response().end(request.connection().indicatedServerName())));
        DnsFixture dns = open(new DnsFixture());
        dns.publish("app.test", Duration.ofMinutes(1), InetAddress.getLoopbackAddress());
        gateway = RunningGateway.start(
                """
                resolver.servers = ["127.0.0.1:%3$d"]
                upstreams {
                  named { servers = ["https://app.test:%1$d"], tls.ca = "%2$s" }
                  short { servers = ["https://127.0.0.1:%1$d"], tls { ca = "%2$s", sni = app } }
                  misnamed { servers = ["https://127.0.0.1:%1$d"], tls { ca = "%2$s", sni = "other.test" } }
                  nameless { servers = ["https://127.0.0.1:%1$d"], tls.ca = "%2$s" }
                  untrusted { servers = ["https://app.test:%1$d"] }
                }
                locations = [
                  { path = "/named", upstream = named }
                  { path = "/short", upstream = short }
                  { path = "/misnamed", upstream = misnamed }
                  { path = "/nameless", upstream = nameless }
                  { path = "/untrusted", upstream = untrusted }
                ]
                """.formatted(backend.port(), pki.file("ca.pem"), dns.address().getPort()));
        assertThat(gateway.get("/named").body()).isEqualTo("app.test");
        assertThat(gateway.get("/short").body()).isEqualTo("app");
        for (String refused : List.of("misnamed", "nameless", "untrusted")) {
            assertThat(gateway.get("/" + refused, "Host: app.test").status())
                    .as(refused)
                    .isEqualTo(502);
            gateway.awaitDiagnostic("upstream_ejected upstream=" + refused);
        }
        assertThat(backend.requests()).isEqualTo(2);
        gateway.awaitDiagnostic("other.test");
    }

    private ServerSocket startBeforeAMuteServer(String scheme) throws IOException {
        ServerSocket mute = open(new ServerSocket(0, 5, InetAddress.getLoopbackAddress()));
        mute.setSoTimeout((int) Await.DEADLINE.toMillis());
        start("connect-timeout = 500ms", "", scheme + "://127.0.0.1:" + mute.getLocalPort());
        return mute;
    }

    @ParameterizedTest
    @ValueSource(strings = {"https", "h2c"})
    void aHandshakeThatIsNeverAnsweredIs504AndItsSocketIsFreed(String scheme) throws IOException {
        ServerSocket mute = startBeforeAMuteServer(scheme);
        assertThat(gateway.get("/").status()).isEqualTo(504);
        try (Wire accepted = new Wire(mute.accept())) {
            Await.until("the gateway closes it", accepted::ends);
        }
    }

    @Test
    void withoutRulesOnlyThePlainSpellingOfAPrefixIsStripped() {
        try (Backend paths = new Backend(request -> request.response().end(request.uri()))) {
            start("", "", paths.url());
            assertThat(gateway.get("/api/v1/X").body()).isEqualTo("/X");
            assertThat(gateway.get("/API/v1/X").body()).isEqualTo("/API/v1/X");
            assertThat(gateway.get("//api/v1/X").body()).isEqualTo("//api/v1/X");
        }
    }
}
