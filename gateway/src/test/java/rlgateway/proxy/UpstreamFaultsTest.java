package rlgateway.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.http.PoolOptions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import rlgateway.testing.Await;
import rlgateway.testing.Backend;
import rlgateway.testing.RawBackend;
import rlgateway.testing.Response;
import rlgateway.testing.RunningGateway;
import rlgateway.testing.Wire;

/** Upstreams that fail, stall or answer oddly, and clients that leave. */
class UpstreamFaultsTest {
    private static final String OK = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";

    @AutoClose
    private RunningGateway gateway;

    @AutoClose
    private RawBackend backend;

    private void start(String settings, RawBackend.Script script) throws IOException {
        backend = new RawBackend(script);
        gateway = RunningGateway.start("workers = 1\nlocations = [ { path = \"/\", upstream = \"%s\", %s } ]"
                .formatted(backend.url(), settings));
    }

    @Test
    void aRefusedConnectionIs502() {
        int port = Await.freePort();
        gateway = RunningGateway.start(
                "locations = [ { path = \"/\", upstream = \"http://127.0.0.1:%d\" } ]".formatted(port));
        assertThat(gateway.get("/").json().getInteger("status")).isEqualTo(502);
        assertThat(gateway.logOf("/").getInteger("status")).isEqualTo(502);
        gateway.awaitDiagnostic("server=127.0.0.1:" + port + " cause=\"connection refused\"");
        gateway.awaitDiagnostic("server=127.0.0.1:" + port + " request_id=");
    }

    @Test
    void aResetIsToldInPlainWords() throws IOException {
        start("", (line, headers, wire) -> {
            wire.socket().setSoLinger(true, 0);
            wire.close();
        });
        assertThat(gateway.get("/").status()).isEqualTo(502);
        gateway.awaitDiagnostic("upstream_failed");
        assertThat(gateway.diagnostics()).containsPattern("upstream_failed .* cause=\"connection (reset|closed)");
    }

    @Test
    void aResponseHeadMayHave128KiB() throws IOException {
        start(
                "",
                (line, headers, wire) -> wire.send("HTTP/1.1 204 No Content\r\nPadding: "
                        + "x".repeat(Integer.parseInt(headers.get("Size"))) + "\r\n\r\n"));
        assertThat(gateway.get("/", "Size: " + 127 * 1024).header("Padding")).hasSize(127 * 1024);
        assertThat(gateway.get("/", "Size: " + 128 * 1024).status()).isEqualTo(502);
    }

    @Test
    void only4096RequestsWaitForAConnection() throws Exception {
        CountDownLatch release = new CountDownLatch(1);
        backend = new RawBackend((line, headers, wire) -> {
            release.await();
            wire.send(OK);
        });
        gateway = RunningGateway.start("""
                workers = 1
                access-log.path = off
                upstreams.app { servers = ["%s"], max-connections = 1, connect-timeout = 5min }
                locations = [ { upstream = app, response-timeout = 5min } ]
                """.formatted(backend.url()));
        HttpClient client = Backend.VERTX.createHttpClient(
                new HttpClientOptions()
                        .setProtocolVersion(HttpVersion.HTTP_2)
                        .setHttp2ClearTextUpgrade(false)
                        .setHttp2MultiplexingLimit(100),
                new PoolOptions().setHttp2MaxSize(50));
        Queue<Integer> statuses = new ConcurrentLinkedQueue<>();
        int servedOrWaiting = 1 + 4096;
        for (int request = 0; request < servedOrWaiting + 3; request++) {
            client.request(HttpMethod.GET, gateway.port(), "127.0.0.1", "/")
                    .await()
                    .send()
                    .onSuccess(response -> statuses.add(response.statusCode()));
        }
        Await.until("those beyond are refused", () -> statuses.size() >= 3);
        gateway.awaitDiagnostic("Too many requests are waiting");

        release.countDown();
        Await.until("all are answered", () -> statuses.size() == servedOrWaiting + 3);
        assertThat(statuses.stream().filter(status -> status != 200)).containsExactly(503, 503, 503);
        client.close().await();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "not http\r\n\r\n",
                "HTTP/1.1 200 OK\r\nContent-Le",
                "HTTP/1.1 101 Switching Protocols\r\nUpgrade: h2c\r\n\r\n",
                "HTTP/1.1 200 OK\r\nTransfer-Encoding: gzip, chunked\r\n\r\n0\r\n\r\n"
            })
    void whatIsNoResponseIs502(String answer) throws IOException {
        start("", (line, headers, wire) -> wire.send(answer).close());
        assertThat(gateway.get("/").status()).isEqualTo(502);
    }

    @Test
    void silenceIs504AndEndsTheUpstreamRequest() throws IOException {
        start("response-timeout = 200ms", (line, headers, wire) -> {});
        assertThat(gateway.get("/").status()).isEqualTo(504);
        Await.until(
                "the upstream connection is closed",
                () -> backend.connections() == 1 && backend.openConnections() == 0);
    }

    @Test
    void aClientThatLeavesCancelsItsUpstreamRequest() throws IOException {
        AtomicInteger arrived = new AtomicInteger();
        start("", (line, headers, wire) -> arrived.incrementAndGet());
        try (Wire wire = gateway.connect()) {
            wire.request("GET", "/");
            Await.until("the request has arrived", () -> arrived.get() == 1);
        }
        Await.until("the upstream connection is closed", () -> backend.openConnections() == 0);
        assertThat(gateway.logOf("/").getInteger("status")).isEqualTo(499);
        assertThat(backend.connections()).as("it is not tried again").isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"102 Processing", "104 Upload Resumption Supported", "199 Unknown"})
    void anInterimResponseNeverHandsOneClientAnothersAnswer(String interim) throws IOException {
        start("", (line, headers, wire) -> {
            wire.send("HTTP/1.1 " + interim + "\r\n\r\n");
            Thread.sleep(50);
            wire.send("HTTP/1.1 200 OK\r\nContent-Length: " + line.length() + "\r\n\r\n" + line);
        });
        assertThat(gateway.get("/first").body()).isEqualTo("GET /first HTTP/1.1");
        assertThat(gateway.get("/second").body()).isEqualTo("GET /second HTTP/1.1");
        assertThat(backend.connections()).isEqualTo(1);
    }

    @Test
    void openStreamsBlockNoOtherRequest() throws IOException {
        start(
                "",
                (line, headers, wire) -> wire.send(
                        line.contains("/stream") ? "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n" : OK));
        List<Wire> streams = new ArrayList<>();
        for (int each = 0; each < 20; each++) {
            streams.add(gateway.connect());
            assertThat(streams.get(each).request("GET", "/stream").head().status())
                    .isEqualTo(200);
        }
        assertThat(gateway.get("/").body()).isEqualTo("ok");
        for (Wire stream : streams) {
            stream.close();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"Content-Length: 10\r\n\r\nhalf", "Transfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n"})
    void aResponseCutUpstreamIsCutForTheClient(String framedHalf) throws IOException {
        start(
                "",
                (line, headers, wire) ->
                        wire.send("HTTP/1.1 200 OK\r\n" + framedHalf).close());
        Response response = gateway.get("/");
        assertThat(response.body()).isEqualTo("half");
        assertThat(response.complete()).isFalse();
    }

    @Test
    void aSlowClientGetsAllOfAResponseThatEndedWithAClose() throws Exception {
        int size = 12 << 20;
        start(
                "",
                (line, headers, wire) -> wire.send(
                                "HTTP/1.0 200 OK\r\nContent-Length: " + size + "\r\n\r\n" + "x".repeat(size))
                        .close());
        try (Wire wire = gateway.connect()) {
            wire.request("GET", "/").head();
            for (int read = 0; read < size; read += 1 << 17) {
                assertThat(wire.in().readNBytes(1 << 17).length).isEqualTo(1 << 17);
                Thread.sleep(5);
            }
        }
    }

    @Test
    void pipelinedRequestsAreAnsweredInOrder() throws IOException {
        start(
                "",
                (line, headers, wire) ->
                        wire.send("HTTP/1.1 200 OK\r\nContent-Length: " + line.length() + "\r\n\r\n" + line));
        try (Wire wire = gateway.connect()) {
            wire.send(IntStream.range(0, 50)
                    .mapToObj(each -> "GET /" + (each % 3 == 0 ? "%zz" : each) + " HTTP/1.1\r\nHost: a\r\n\r\n")
                    .collect(Collectors.joining()));
            for (int each = 0; each < 50; each++) {
                assertThat(wire.response().body()).contains(each % 3 == 0 ? "broken escape" : "GET /" + each + " ");
            }
        }
    }
}
