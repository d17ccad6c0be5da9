package rlgateway.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import rlgateway.testing.Await;
import rlgateway.testing.Backend;
import rlgateway.testing.Pki;
import rlgateway.testing.Response;
import rlgateway.testing.RunningGateway;
import rlgateway.testing.Tool;
import rlgateway.testing.Wire;

/** The ways in: TLS, each version of HTTP, and the PROXY protocol. */
class ListenersTest {
    private static final int PLAIN = 0;
    private static final int TLS = 1;
    private static final int PROXIED = 2;
    private static final int PROXIED_TLS = 3;
    /** No name has both kinds of key here, so it uses the other TLS library. */
    private static final int TLS_WITHOUT_TWIN = 4;

    private static final String BALANCER = "127.0.0.9";

    @AutoClose
    private static Backend backend;

    @AutoClose
    private static RunningGateway gateway;

    private static Pki pki;

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        pki = new Pki(folder);
        String first = pki.issue("first", Pki.Key.RSA_PKCS1, "first.test");
        String others = String.join(
                ",",
                pki.issue("wild", Pki.Key.EC_WITH_PARAMETERS, "*.wild.test"),
                pki.issue("exact", Pki.Key.EC_PKCS8, "Exact.wild.test", "twin.test"));
        String twin = pki.issue("twin", Pki.Key.RSA_PKCS8, "twin.test");
        // One file for both, with the authority's certificate and Windows line ends.
        pki.issue("joined", Pki.Key.EC_PKCS8, "joined.test");
        StringBuilder joined = new StringBuilder("Bag Attributes\n");
        for (String part : List.of("joined.key", "joined.pem", "ca.pem")) {
            joined.append(Files.readString(pki.file(part)));
        }
        Path both = Files.writeString(pki.file("both.pem"), joined.toString().replace("\n", "\r\n"));
        backend = new Backend(request -> {
            if (request.path().equals("/stream")) {
                request.response()
                        .setChunked(true)
                        .write("one,")
                        .onSuccess(written -> Backend.VERTX.setTimer(
                                20, fired -> request.response().end("two")));
            } else if (request.path().equals("/cut")) {
                request.response()
                        .setChunked(true)
                        .write("one,")
                        .onSuccess(written -> request.connection().close());
            } else {
                Backend.echo(request);
            }
        });
        gateway = RunningGateway.start("""
                listen = [
                  "127.0.0.1:0"
                  { address = "127.0.0.1:0", tls = [ %1$s, %2$s, %6$s, { cert = "%3$s", key = "%3$s" } ] }
                  { address = "127.0.0.1:0", proxy-protocol = true }
                  { address = "127.0.0.1:0", proxy-protocol = true, tls = [ %1$s ] }
                  { address = "127.0.0.1:0", tls = [ %1$s, %2$s, { cert = "%3$s", key = "%3$s" } ] }
                ]
                trusted-proxies = ["%4$s"]
                locations = [ { path = "/", upstream = "%5$s" } ]
                """.formatted(first, others, both, BALANCER, backend.url(), twin));
    }

    private static int port(int listener) {
        return gateway.gateway().addresses().get(listener).port();
    }

    private static String header(Response echo, String name) {
        return echo.json().getJsonObject("headers").getString(name);
    }

    @ParameterizedTest
    @CsvSource({
        "first.test, first",
        "a.wild.test, wild",
        "B.Wild.Test, wild",
        "exact.wild.test, exact",
        "joined.test, joined",
        "a.b.wild.test, first",
        "wild.test, first",
        "unknown, first",
        "'', first"
    })
    void theNameAskedForChoosesTheCertificateAndTheFirstIsTheDefault(String host, String site) throws Exception {
        for (int listener : List.of(TLS, TLS_WITHOUT_TWIN)) {
            try (Wire wire = pki.secure(Wire.connect(port(listener), "127.0.0.1"), host)) {
                assertThat(Pki.siteOf(wire)).isEqualTo(site);
                assertThat(header(wire.request("GET", "/").response(), "x-forwarded-proto"))
                        .isEqualTo("https");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {TLS, TLS_WITHOUT_TWIN})
    void bothLibrariesSpeakTls12WithStrongCiphersOnly(int listener) throws Exception {
        try (Wire wire = pki.secure(
                Wire.connect(port(listener), "127.0.0.1"), "first.test", "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256")) {
            assertThat(wire.request("GET", "/").response().status()).isEqualTo(200);
        }
        try (Wire wire = Wire.connect(port(listener), "127.0.0.1")) {
            assertThatThrownBy(() -> Pki.siteOf(pki.secure(wire, "first.test", "TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA")))
                    .isInstanceOf(IOException.class);
        }
    }

    @ParameterizedTest
    @CsvSource({"TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256, exact", "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256, twin"})
    void aNameMayHaveBothKindsOfKey(String cipherSuite, String site) throws Exception {
        try (Wire wire = pki.secure(Wire.connect(port(TLS), "127.0.0.1"), "twin.test", cipherSuite)) {
            assertThat(Pki.siteOf(wire)).isEqualTo(site);
        }
    }

    private static ProcessBuilder curl(String scheme, String target, String... options) {
        int port = port(scheme.equals("https") ? TLS_WITHOUT_TWIN : PLAIN);
        List<String> command = new ArrayList<>(List.of("curl", "-q", "-sS", "--noproxy", "*", "--max-time", "30"));
        command.addAll(
                List.of("--cacert", pki.file("ca.pem").toString(), "--resolve", "first.test:" + port + ":127.0.0.1"));
        command.addAll(List.of(options));
        command.add(scheme + "://first.test:" + port + target);
        return new ProcessBuilder(command);
    }

    @ParameterizedTest
    @CsvSource({
        "https, --http1.0, HTTP/1.0",
        "https, --http1.1, HTTP/1.1",
        "https, --http2, HTTP/2.0",
        "http, --http1.0, HTTP/1.0",
        "http, --http2, HTTP/1.1",
        "http, --http2-prior-knowledge, HTTP/2.0"
    })
    void curlPostsStreamsAndSeesACut(String scheme, String version, String spoken) throws Exception {
        String[] postAndShowHead = {version, "-i", "--data-binary", "hello"};
        String[] headAndBody = Tool.run(curl(scheme, "/post", postAndShowHead)).split("\r\n\r\n", 2);
        assertThat(headAndBody[0]).startsWith(spoken.replace("2.0", "2") + " 200");
        assertThat(new JsonObject(headAndBody[1]).getString("body")).isEqualTo("hello");
        assertThat(new JsonObject(headAndBody[1]).getJsonObject("headers").fieldNames())
                .doesNotContain("upgrade", "http2-settings");

        assertThat(Tool.run(curl(scheme, "/stream", version))).isEqualTo("one,two");

        Process cut = curl(scheme, "/cut", version).start();
        assertThat(cut.waitFor())
                .as("curl's status for a partial file, a reset or a stream error")
                .isIn(18, 56, 92);
    }

    @Test
    void http10NeedsNoHostAndMayKeepItsConnection() throws IOException {
        try (Wire wire = gateway.connect()) {
            Response kept = wire.send("GET / HTTP/1.0\r\nConnection: keep-alive\r\n\r\n")
                    .response();
            assertThat(header(kept, "host")).isEqualTo("127.0.0.1:" + backend.port());
            Response streamed = wire.send("GET /stream HTTP/1.0\r\nConnection: keep-alive\r\n\r\n")
                    .response();
            assertThat(streamed.header("Transfer-Encoding")).isNull();
            assertThat(streamed.header("Connection")).isEqualTo("close");
            assertThat(streamed.body()).isEqualTo("one,two");
        }
    }

    @Test
    void anUpgradeToH2cIsIgnoredInEveryRequest() throws IOException {
        try (Wire wire = gateway.connect()) {
            for (int each = 0; each < 2; each++) {
                Response response = wire.request(
                                "GET",
                                "/",
                                "Connection: Upgrade, HTTP2-Settings",
                                "Upgrade: h2c",
                                "HTTP2-Settings: AAMAAABk")
                        .response();
                assertThat(response.statusLine()).isEqualTo("HTTP/1.1 200 OK");
                assertThat(header(response, "upgrade")).isNull();
            }
        }
    }

    private static String version2(String hex) {
        return new String(HexFormat.of().parseHex("0d0a0d0a000d0a515549540a" + hex), ISO_8859_1);
    }

    static Stream<Arguments> announcements() {
        return Stream.of(PROXIED, PROXIED_TLS)
                .flatMap(listener -> Stream.of(
                        Arguments.of(listener, BALANCER, "PROXY TCP4 192.0.2.7 192.0.2.1 4000 80\r\n", "192.0.2.7"),
                        Arguments.of(
                                listener, BALANCER, "PROXY TCP6 2001:db8::7 2001:db8::1 4000 80\r\n", "2001:db8::7"),
                        Arguments.of(listener, BALANCER, "PROXY UNKNOWN\r\n", BALANCER),
                        Arguments.of(listener, BALANCER, version2("2111000cc0000208c00002010fa00050"), "192.0.2.8"),
                        Arguments.of(
                                listener,
                                BALANCER,
                                version2("21110011c0000209c00002010fa00050ea00020102"),
                                "192.0.2.9"),
                        Arguments.of(listener, BALANCER, version2("20000000"), BALANCER),
                        Arguments.of(
                                listener, "127.0.0.2", "PROXY TCP4 192.0.2.7 192.0.2.1 4000 80\r\n", "127.0.0.2")));
    }

    @ParameterizedTest(name = "{index}: {3}")
    @MethodSource("announcements")
    void theProxyProtocolIsBelievedOnlyFromATrustedPeer(int listener, String peer, String announcement, String client)
            throws Exception {
        try (Wire plain = Wire.connect(port(listener), peer).send(announcement);
                Wire wire = listener == PROXIED_TLS ? pki.secure(plain, "first.test") : plain) {
            assertThat(header(wire.request("GET", "/").response(), "x-forwarded-for"))
                    .isEqualTo(client);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {TLS, PROXIED, PROXIED_TLS})
    void plainHttpWhereSomethingElseIsDueReachesNoUpstream(int listener) throws IOException {
        int before = backend.requests();
        try (Wire wire = Wire.connect(port(listener), BALANCER)) {
            wire.request("GET", "/");
            Await.until("the connection ends", wire::ends);
        }
        assertThat(backend.requests()).isEqualTo(before);
        gateway.awaitAtRest();
    }
}
