package rlgateway.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import rlgateway.testing.Await;
import rlgateway.testing.Backend;
import rlgateway.testing.RawBackend;
import rlgateway.testing.Response;
import rlgateway.testing.RunningGateway;
import rlgateway.testing.Streams;
import rlgateway.testing.Wire;

/** What a client may send and hold: each refusal has its status and its log line. */
class InputLimitsTest {
    @AutoClose
    private final Backend backend = new Backend(request -> {
        request.exceptionHandler(ignored -> {});
        switch (request.path()) {
            case "/quiet" -> request.response().setChunked(true).write("x");
            case "/large" -> request.response().end(Buffer.buffer(new byte[32 << 20]));
            default -> Backend.echo(request);
        }
    });

    @AutoClose
    private RunningGateway gateway;

    private void start(String settings) {
        gateway = RunningGateway.start("workers = 1\nlocations = [ { path = \"/\", upstream = \"%s\" } ]\n%s"
                .formatted(backend.url(), settings));
    }

    private void assertLastAnswer(Wire wire, int status) throws IOException {
        assertThat(wire.response().status()).isEqualTo(status);
        assertThat(wire.ends()).isTrue();
        assertThat(gateway.log(1)).extracting(line -> line.getInteger("status")).containsExactly(status);
    }

    @Test
    void aRequestThatCanBeReadInTwoWaysGets400AndReachesNoUpstream() throws IOException {
        start("");
        String post = "POST / HTTP/1.1\r\nHost: a\r\n";
        List<String> heads = List.of(
                post + "Content-Length: 5\r\nTransfer-Encoding: chunked",
                post + "Transfer-Encoding: chunked\r\nContent-Length: 5",
                post + "Content-Length: 5\r\nContent-Length: 6",
                post + "Content-Length: 5, 6",
                post + "Content-Length: +5",
                post + "Content-Length: -5",
                post + "Content-Length : 5",
                post + "Transfer-Encoding: gzip",
                post + "Transfer-Encoding: gzip, chunked",
                post + "Transfer-Encoding: chunked, identity",
                post + "Transfer-Encoding: chunked\r\nTransfer-Encoding: chunked",
                post + "Transfer-Encoding: xchunked",
                post + "X-A: 1\nContent-Length: 5",
                post + "X-A: 1\rContent-Length: 5",
                "POST / HTTP/1.0\r\nConnection: keep-alive\r\nTransfer-Encoding: chunked",
                "not http at all");
        for (String head : heads) {
            try (Wire wire = gateway.connect()) {
                wire.send(head + "\r\n\r\n0\r\n\r\nGET /hidden HTTP/1.1\r\nHost: a\r\n\r\n");
                assertThat(wire.response().status()).as(head).isEqualTo(400);
                assertThat(wire.ends()).as(head).isTrue();
            }
        }
        assertThat(gateway.log(heads.size()))
                .hasSize(heads.size())
                .allMatch(line -> line.getString("outcome").equals("refused"));
        assertThat(backend.requests()).isZero();
    }

    @Test
    void aHeadThatNamesNoOneHostOrAsksTheImpossibleIsRefused() throws IOException {
        start("");
        Map<String, Integer> statuses = Map.of(
                "GET / HTTP/1.1", 400,
                "GET / HTTP/1.1\r\nHost:", 400,
                "GET / HTTP/1.1\r\nHost: a\r\nHost: b", 400,
                "GET / HTTP/1.1\r\nHost: a b", 400,
                "GET / HTTP/1.1\r\nHost: user@a", 400,
                "GET * HTTP/1.1\r\nHost: a", 400,
                "CONNECT a:1 HTTP/1.1\r\nHost: a:1", 405,
                "GET / HTTP/1.1\r\nHost: a\r\nExpect: more", 417);
        for (Map.Entry<String, Integer> refused : statuses.entrySet()) {
            try (Wire wire = gateway.connect()) {
                assertThat(wire.send(refused.getKey() + "\r\n\r\n").response().status())
                        .as(refused.getKey())
                        .isEqualTo(refused.getValue());
            }
        }
        assertThat(gateway.log(statuses.size())).hasSize(statuses.size());
        assertThat(backend.requests()).isZero();
    }

    @Test
    void anUnknownVersionIs505() throws IOException {
        start("");
        try (Wire wire = gateway.connect()) {
            assertLastAnswer(wire.send("GET / HTTP/1.7\r\nHost: a\r\n\r\n"), 505);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aBrokenChunkIs400(boolean withTheHead) throws IOException {
        start("");
        String head = "POST / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nx\r\n";
        try (Wire wire = gateway.connect()) {
            if (!withTheHead) {
                wire.send(head);
                Await.until("the request is forwarded", () -> backend.requests() == 1);
            }
            assertLastAnswer(wire.send((withTheHead ? head : "") + "zz\r\n"), 400);
        }
        gateway.awaitAtRest();
    }

    @Test
    void aHeadJustWithinTheDefaultLimitsPassesAndSoDoesALargeResponseHead() throws IOException {
        try (RawBackend mirror =
                new RawBackend((line, headers, wire) -> wire.send("HTTP/1.1 204 No Content\r\nX-Target: " + line
                        + "\r\nX-Large: " + headers.get("X-Large") + "\r\n\r\n"))) {
            gateway =
                    RunningGateway.start("locations = [ { path = \"/\", upstream = \"%s\" } ]".formatted(mirror.url()));
            Response response = gateway.get("/" + "t".repeat(16_383), "X-Large: " + "h".repeat(32_000));
            assertThat(response.header("X-Target").length()).isGreaterThan(16_384);
            assertThat(response.header("X-Large").length()).isEqualTo(32_000);
        }
    }

    @ParameterizedTest
    @CsvSource({"16384, 0, 414", "163840, 0, 414", "0, 32768, 431", "0, 327680, 431", "0, 8000000, 431"})
    void aLargerHeadIsRefused(int target, int header, int status) throws IOException {
        start("");
        try (Wire wire = gateway.connect()) {
            assertLastAnswer(wire.request("GET", "/" + "t".repeat(target), "X-Large: " + "h".repeat(header)), status);
        }
        assertThat(gateway.get("/").status()).isEqualTo(200);
    }

    @Test
    void aDeclaredBodyOverTheLimitIsRefusedUnread() throws IOException {
        start("defaults.max-body-size = 1KiB");
        try (Wire wire = gateway.connect()) {
            assertLastAnswer(wire.request("POST", "/", "Content-Length: 1025", "Expect: 100-continue"), 413);
        }
        assertThat(backend.requests()).isZero();
        assertThat(gateway.send("POST", "/", "x".repeat(1024)).status()).isEqualTo(200);
    }

    @Test
    void aChunkedBodyIsRefusedWhenItPassesTheLimit() throws IOException {
        start("defaults.max-body-size = 1KiB");
        try (Wire wire = gateway.connect()) {
            wire.request("POST", "/", "Transfer-Encoding: chunked").send("400\r\n" + "x".repeat(1024) + "\r\n");
            Await.until("the request is forwarded", () -> backend.requests() == 1);
            assertLastAnswer(wire.send("1\r\nx\r\n0\r\n\r\n"), 413);
        }
    }

    @Test
    void aHeadThatTricklesIs408() throws Exception {
        start("header-timeout = 300ms");
        try (Wire wire = gateway.connect().send("GET / HTTP/1.1\r\nHost: a\r\nX-Slow: ")) {
            Await.until("there is an answer", () -> wire.in().available() > 0 || wire.send("x") == null);
            assertLastAnswer(wire, 408);
        }
    }

    @Test
    void aBodyThatStallsIs408() throws IOException {
        start("body-timeout = 200ms");
        try (Wire wire = gateway.connect()) {
            assertLastAnswer(wire.request("POST", "/", "Content-Length: 2").send("x"), 408);
        }
        assertThat(gateway.diagnostics()).doesNotContain("upstream_failed");
    }

    @Test
    void silentConnectionsAreClosedWithoutAWord() throws IOException {
        start("header-timeout = 1s, idle-timeout = 200ms");
        try (Wire used = gateway.connect();
                Wire unused = gateway.connect()) {
            assertThat(used.request("GET", "/").response().status()).isEqualTo(200);
            assertThat(used.ends()).isTrue();
            assertThat(unused.ends()).isTrue();
        }
        assertThat(gateway.log(1)).hasSize(1);
    }

    @Test
    void aStreamThatFallsSilentIsCut() {
        start("defaults.stream-idle-timeout = 200ms");
        assertThat(gateway.get("/quiet").complete()).isFalse();
        gateway.awaitDiagnostic("upstream_failed");
        assertThat(gateway.logOf("/quiet").getInteger("body_bytes_sent")).isEqualTo(1);
    }

    @Test
    void aClientThatStopsReadingIsLetGo() throws IOException {
        start("defaults.stream-idle-timeout = 300ms");
        try (Wire wire = gateway.connect()) {
            wire.request("GET", "/large");
            assertThat(gateway.logOf("/large").getInteger("body_bytes_sent")).isLessThan(32 << 20);
            gateway.awaitAtRest();
            assertThat(wire.response().complete()).isFalse();
        }
        assertThat(gateway.diagnostics()).doesNotContain("upstream_failed");
    }

    @Test
    void connectionsBeyondTheLimitGet503UntilOthersLeave() throws IOException {
        start("max-connections = 2");
        try (Wire first = gateway.connect();
                Wire second = gateway.connect()) {
            Await.until("both are counted", () -> gateway.gateway().workers().connections() == 2);
            try (Wire third = gateway.connect()) {
                assertLastAnswer(third.request("GET", "/"), 503);
            }
            try (Streams streams = new Streams(gateway.port())) {
                assertThat(streams.get("/").status()).isEqualTo(503);
            }
            gateway.awaitDiagnostic("connection_limit_reached");
            assertThat(first.request("GET", "/").response().status()).isEqualTo(200);
            assertThat(second.request("GET", "/").response().status()).isEqualTo(200);
        }
        gateway.awaitAtRest();
        assertThat(gateway.get("/").status()).isEqualTo(200);
    }
}
