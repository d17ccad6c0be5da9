package rlgateway.proxy;

import static com.github.tomakehurst.wiremock.client.WireMock.aResponse;
import static com.github.tomakehurst.wiremock.client.WireMock.any;
import static com.github.tomakehurst.wiremock.client.WireMock.anyUrl;
import static com.github.tomakehurst.wiremock.client.WireMock.get;
import static com.github.tomakehurst.wiremock.core.WireMockConfiguration.options;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.tomakehurst.wiremock.WireMockServer;
import com.github.tomakehurst.wiremock.verification.LoggedRequest;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import rlgateway.testing.Response;
import rlgateway.testing.RunningGateway;

/** What an ordinary upstream and its client see of each other through the gateway. */
class ForwardingTest {
    private static WireMockServer upstream;
    private static RunningGateway gateway;

    @BeforeAll
    static void start() {
        upstream = new WireMockServer(
                options().bindAddress("127.0.0.1").dynamicPort().gzipDisabled(true));
        upstream.start();
        gateway = RunningGateway.start("""
                trusted-proxies = ["127.0.0.9"]
                defaults.upstream = "http://127.0.0.1:%d"
                locations = [
                  { regex = "^/users/(?<user>[0-9]+)$", request-headers { X-User = "$user", X-Secret = "" }, response-headers { X-Powered-By = "" } }
                  { path = "/" }
                ]
                """.formatted(upstream.port()));
    }

    @AfterAll
    static void stop() {
        gateway.close();
        upstream.stop();
    }

    @BeforeEach
    void answerEverything() {
        upstream.resetAll();
        upstream.stubFor(any(anyUrl()).willReturn(aResponse().withBody("ok").withHeader("X-Powered-By", "mock")));
    }

    private static LoggedRequest seen() {
        return upstream.getAllServeEvents().get(0).getRequest();
    }

    @ParameterizedTest
    @CsvSource({
        "/projects/a%2Fb, /projects/a%2Fb",
        "/A;v=1/b/?x=%2e&y=a+b, /A;v=1/b/?x=%2e&y=a+b",
        "/a/./b/../c, /a/c",
        "http://other.test/a?b, /a?b",
        "/caf\u00c3\u00a9, /caf%C3%A9"
    })
    void theTargetArrivesAsSentButForDotSegments(String sent, String arrives) {
        assertThat(gateway.get(sent).status()).isEqualTo(200);
        assertThat(seen().getUrl()).isEqualTo(arrives);
    }

    @Test
    void theClientsHostIsKept() {
        gateway.get("/", "Host: Shop.example.test:80");
        assertThat(seen().getHeader("X-Forwarded-Host")).isEqualTo("Shop.example.test:80");
        assertThat(seen().getHeader("Host")).isEqualTo("Shop.example.test:80");
    }

    @Test
    void anAbsoluteTargetNamesTheHost() {
        gateway.get("http://named.test/a", "Host: other.test");
        assertThat(seen().getHeader("Host")).isEqualTo("named.test");
    }

    @Test
    void hopByHopHeadersGoNoFurther() {
        upstream.stubFor(get("/").willReturn(aResponse()
                .withHeader("Proxy-Connection", "x")
                .withHeader("Keep-Alive", "timeout=9")
                .withHeader("Set-Cookie", "a=1", "b=2")));
        Response response = gateway.get(
                "/",
                "Connection: X-Private, X-Forwarded-For",
                "X-Private: 1",
                "Proxy-Authorization: x",
                "Proxy-Connection: x",
                "Keep-Alive: 5",
                "TE: trailers, gzip",
                "X-Kept: 1",
                "X-Kept: 2");
        assertThat(seen().getAllHeaderKeys())
                .doesNotContain("X-Private", "Proxy-Authorization", "Proxy-Connection", "Keep-Alive", "Connection");
        assertThat(seen().getHeader("TE")).isEqualTo("trailers");
        assertThat(seen().getHeader("X-Forwarded-For")).isEqualTo("127.0.0.1");
        assertThat(seen().header("X-Kept").values()).containsExactly("1", "2");
        assertThat(Stream.of("Proxy-Connection", "Keep-Alive").map(response::header))
                .containsOnlyNulls();
        assertThat(response.headers().getAll("Set-Cookie")).containsExactly("a=1", "b=2");
    }

    private static final String[] FORWARDING_HEADERS = {
        "X-Forwarded-For: 192.0.2.1",
        "X-Forwarded-For: 192.0.2.2",
        "X-Forwarded-Proto: https",
        "X-Forwarded-Host: outer.test",
        "Forwarded: for=192.0.2.1",
        "X-Real-IP: 192.0.2.1",
        "X_Forwarded_For: 192.0.2.3"
    };

    @Test
    void anUntrustedPeersForwardingHeadersAreReplaced() {
        gateway.get("/", FORWARDING_HEADERS);
        assertThat(Stream.of("For", "Proto", "Host")
                        .map(name -> seen().header("X-Forwarded-" + name).values()))
                .containsExactly(List.of("127.0.0.1"), List.of("http"), List.of("gateway.test"));
        assertThat(seen().getAllHeaderKeys()).doesNotContain("Forwarded", "X-Real-IP", "X_Forwarded_For");
    }

    @Test
    void aTrustedProxysForwardingHeadersAreExtended() {
        gateway.getFrom("127.0.0.9", "/", FORWARDING_HEADERS);
        assertThat(Stream.of("For", "Proto", "Host")
                        .map(name -> seen().header("X-Forwarded-" + name).values()))
                .containsExactly(List.of("192.0.2.1, 192.0.2.2, 127.0.0.9"), List.of("https"), List.of("outer.test"));
        assertThat(seen().getAllHeaderKeys()).contains("Forwarded").doesNotContain("X_Forwarded_For");
    }

    @Test
    void headerSettingsReplaceEverySpellingThatAClientSends() {
        Response response = gateway.get("/users/42", "X-User: admin", "X_User: admin", "X-Secret: 1");
        assertThat(seen().header("X-User").values()).containsExactly("42");
        assertThat(seen().getAllHeaderKeys()).doesNotContain("X_User", "X-Secret");
        assertThat(response.header("X-Powered-By")).isNull();
    }

    @Test
    void aRequestIdIsMadeOrPassedOnAndTraceHeadersAreUntouched() {
        String made = gateway.get("/made").header("X-Request-Id");
        assertThat(made)
                .matches("[0-9a-f]{32}")
                .isEqualTo(seen().getHeader("X-Request-Id"))
                .isEqualTo(gateway.logOf("/made").getString("request_id"));
        gateway.get(
                "/given",
                "X-Request-Id: abc-1",
                "traceparent: 00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01");
        assertThat(seen().header("X-Request-Id").values()).containsExactly("abc-1");
        assertThat(seen().getHeader("traceparent"))
                .isEqualTo("00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01");
    }

    @Test
    void bodiesPassWholeBothWays() {
        String body = "0123456789".repeat(300_000);
        upstream.stubFor(any(anyUrl()).willReturn(aResponse().withStatus(201).withBody(body)));
        Response response = gateway.send("POST", "/big", body);
        assertThat(seen().getBodyAsString().equals(body)).isTrue();
        assertThat(response.body().equals(body)).isTrue();
        assertThat(gateway.logOf("/big").getMap())
                .containsEntry("status", 201)
                .containsEntry("body_bytes_sent", body.length())
                .containsEntry("upstream_addr", "127.0.0.1:" + upstream.port());
    }

    @ParameterizedTest
    @ValueSource(strings = {"public", "public, max-age=\"60\"", "public, max-age=99999999999"})
    void anyCacheControlPasses(String cacheControl) {
        upstream.stubFor(get("/").willReturn(aResponse()
                .withHeader("Cache-Control", cacheControl)
                .withHeader("Expires", "0")
                .withHeader("Date", "Mon, 02 Mar 2026 10:00:00 GMT")
                .withBody("ok")));
        Response response = gateway.get("/");
        assertThat(response.body()).isEqualTo("ok");
        assertThat(response.header("Cache-Control")).isEqualTo(cacheControl);
        assertThat(response.header("Date")).isEqualTo("Mon, 02 Mar 2026 10:00:00 GMT");
    }
}
