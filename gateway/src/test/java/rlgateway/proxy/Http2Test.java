package rlgateway.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static rlgateway.testing.Frames.awaitFrame;
import static rlgateway.testing.Frames.frame;

import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.StreamResetException;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import rlgateway.testing.Await;
import rlgateway.testing.Backend;
import rlgateway.testing.Frames;
import rlgateway.testing.Response;
import rlgateway.testing.RunningGateway;
import rlgateway.testing.Streams;
import rlgateway.testing.Wire;

/** HTTP/2 clients, before an HTTP/1.1 upstream and an HTTP/2 one. */
class Http2Test {
    private final BlockingQueue<HttpServerRequest> held = new LinkedBlockingQueue<>();
    private final AtomicInteger cancelled = new AtomicInteger();

    @AutoClose
    private final Backend backend = new Backend(request -> {
        request.exceptionHandler(ignored -> {})
                .response()
                .closeHandler(closed -> cancelled.addAndGet(request.response().ended() ? 0 : 1));
        if (request.path().startsWith("/hold")) {
            held.add(request);
        } else {
            Backend.echo(request);
        }
    });

    @AutoClose
    private RunningGateway gateway;

    @AutoClose
    private Streams streams;

    private void start(String scheme, String settings) {
        gateway = RunningGateway.start("""
                workers = 1
                buckets.two { key = all, rate = "2/h" }
                defaults.upstream = "%s://127.0.0.1:%d"
                locations = [ { path = "/limited", buckets = [two] }, { path = "/" } ]
                %s
                """.formatted(scheme, backend.port(), settings));
        streams = new Streams(gateway.port());
    }

    private HttpServerRequest nextHeld() throws InterruptedException {
        return held.poll(Await.DEADLINE.toSeconds(), TimeUnit.SECONDS);
    }

    @Test
    void eachStreamIsAdmittedByItself() {
        start("http", "");
        assertThat(Stream.of("/limited", "/limited", "/limited", "/free")
                        .map(target -> streams.get(target).status()))
                .containsExactly(200, 200, 429, 200);
        assertThat(backend.requests()).isEqualTo(3);
    }

    @Test
    void aRequestWithoutABodyArrivesWithoutOneAndItsCookiesJoined() {
        start("http", "");
        JsonObject headers =
                streams.get("/", "Cookie: a=1", "Cookie: b=2").json().getJsonObject("headers");
        assertThat(headers.fieldNames()).doesNotContain("transfer-encoding", "content-length");
        assertThat(headers.getString("cookie")).isEqualTo("a=1; b=2");
        assertThat(headers.getString("host")).isEqualTo("gateway.test");
    }

    @ParameterizedTest
    @ValueSource(strings = {"http", "h2c"})
    void aResetAtAnyPhaseCancelsTheUpstreamRequestAndBlamesNoUpstream(String scheme) throws Exception {
        start(scheme, "");
        List<String> phases = List.of("upload", "wait", "download");
        for (String phase : phases) {
            HttpClientRequest request = streams.open("PUT", "/hold/" + phase).setChunked(true);
            request.write("some");
            if (!phase.equals("upload")) {
                request.end();
            }
            HttpServerResponse upstream = nextHeld().response();
            if (phase.equals("download")) {
                upstream.setChunked(true).write("some");
                Streams.await(request.response()).exceptionHandler(ignored -> {});
            }
            request.reset(8);
            assertThat(gateway.logOf("/hold/" + phase).getInteger("status"))
                    .isEqualTo(phase.equals("download") ? 200 : 499);
        }
        Await.until("each upstream request is cancelled", () -> cancelled.get() == phases.size());
        assertThat(streams.get("/").status()).isEqualTo(200);
        assertThat(backend.requests()).as("none is tried again").isEqualTo(phases.size() + 1);
        assertThat(gateway.diagnostics()).doesNotContain("upstream_");
    }

    @Test
    void oneClientsResetsCostNoOtherClientItsStream() throws Exception {
        start("h2c", "");
        HttpClientRequest patient = streams.open("GET", "/hold");
        Future<Response> response = Streams.responseTo(patient);
        patient.end();
        HttpServerRequest upstream = nextHeld();
        try (Streams fickle = new Streams(gateway.port())) {
            for (int each = 0; each < 250; each++) {
                HttpClientRequest request = fickle.open("GET", "/hold");
                request.end();
                assertThat(nextHeld()).isNotNull();
                request.reset(8);
            }
        }
        upstream.response().end("at last");
        assertThat(Streams.await(response).body()).isEqualTo("at last");
    }

    @ParameterizedTest
    @ValueSource(strings = {"http", "h2c"})
    void aResponseCutUpstreamIsResetWithAnError(String scheme) throws Exception {
        start(scheme, "");
        HttpClientRequest request = streams.open("GET", "/hold");
        request.end();
        HttpServerResponse upstream = nextHeld().response().setChunked(true);
        upstream.write("half");
        Future<Void> end = Streams.await(request.response())
                .exceptionHandler(ignored -> {})
                .end();
        upstream.reset(0);
        assertThat(catchThrowableOfType(StreamResetException.class, () -> Streams.await(end))
                        .getCode())
                .isEqualTo(2);
        assertThat(streams.get("/").status()).isEqualTo(200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"http", "h2c"})
    void aStreamThatIsNotReadHoldsUpNoOther(String scheme) throws Exception {
        start(scheme, "");
        HttpClientRequest stalled = streams.open("GET", "/hold");
        Future<HttpClientResponse> paused = stalled.response().map(HttpClientResponse::pause);
        stalled.end();
        nextHeld().response().end("x".repeat(8 << 20));
        HttpClientResponse response = Streams.await(paused);
        assertThat(streams.send("POST", "/", "y".repeat(1 << 20)).json().getString("body"))
                .hasSize(1 << 20);
        Future<Buffer> body = response.body();
        response.resume();
        assertThat(Streams.await(body).length()).isEqualTo(8 << 20);
    }

    @Test
    void aDeniedUploadGetsItsAnswerAndTheConnectionServesOn() {
        start("http", "");
        streams.get("/limited");
        streams.get("/limited");
        for (int each = 0; each < 3; each++) {
            assertThat(streams.send("POST", "/limited", "x".repeat(2 << 20)).status())
                    .isEqualTo(429);
        }
        assertThat(streams.send("POST", "/", "x".repeat(1 << 20)).status()).isEqualTo(200);
    }

    @Test
    void sizeLimitsEndTheStreamAlone() {
        start("http", "max-header-size = 1KiB, max-uri-size = 1KiB, defaults.max-body-size = 1KiB");
        String large = "x".repeat(1100);
        assertThat(streams.get("/header", "X-Large: " + large).status()).isEqualTo(431);
        assertThat(streams.get("/" + large).status()).isEqualTo(414);
        assertThat(streams.send("POST", "/body", large).status()).isEqualTo(413);
        assertThat(streams.get("/").status()).isEqualTo(200);
        assertThat(gateway.log(4))
                .extracting(line -> line.getInteger("status"))
                .containsExactlyInAnyOrder(431, 414, 413, 200);
    }

    @Test
    void anIdleConnectionIsClosedButNotOneThatWaitsForAnAnswer() throws Exception {
        start("http", "idle-timeout = 700ms");
        HttpClientRequest request = streams.open("GET", "/hold");
        Future<Response> response = Streams.responseTo(request);
        request.end();
        HttpServerRequest upstream = nextHeld();
        Thread.sleep(1000);
        upstream.response().end("late");
        assertThat(Streams.await(response).body()).isEqualTo("late");
        gateway.awaitAtRest();
    }

    private static String get(int stream) {
        return Frames.get(stream, "/hold");
    }

    private Wire rawConnection() throws IOException {
        return gateway.connect().send(Frames.PREFACE);
    }

    @Test
    void aStreamBeyondTheLimitIsRefusedEvenIfTheClientNeverAcknowledgesIt() throws IOException {
        start("http", "");
        try (Wire wire = rawConnection()) {
            wire.send(
                    IntStream.range(0, 129).mapToObj(each -> get(2 * each + 1)).collect(Collectors.joining()));
            assertThat(awaitFrame(wire, 3)).as("RST_STREAM with REFUSED_STREAM").containsExactly(257, 7);
            Await.until("the others are forwarded", () -> backend.requests() == 128);
        }
    }

    /** Reads up to a response, a reset or the end of the connection. */
    private static void awaitAnswerOrEnd(Wire wire) throws IOException {
        byte[] head = wire.in().readNBytes(9);
        while (head.length == 9 && head[3] != 1 && head[3] != 3) {
            wire.in().skipNBytes(ByteBuffer.wrap(head).getInt() >>> 8);
            head = wire.in().readNBytes(9);
        }
    }

    /** One header in HPACK, as plain literals. */
    private static String field(String name, String value) {
        return "\0" + (char) name.length() + name + (char) value.length() + value;
    }

    @Test
    void aHeadThatHttp1WouldReadDifferentlyReachesNoUpstream() throws IOException {
        start("http", "");
        String start = field(":method", "POST") + field(":scheme", "http") + field(":authority", "a");
        String path = field(":path", "/");
        List<String> heads = List.of(
                start + path + field("x-a", "1\r\nX-B: 2"),
                start + path + field("x-a: 1\r\nx-b", "2"),
                start + path + field("x a", "1"),
                start + path + field("transfer-encoding", "chunked"),
                start + path + field("host", "b"),
                start + path + field("content-length", "1") + field("content-length", "2"),
                start + field(":path", "/ HTTP/1.1\r\nX-B: 2"),
                start.replace("POST", "A /B") + path);
        for (String head : heads) {
            try (Wire wire = rawConnection()) {
                awaitAnswerOrEnd(wire.send(frame(1, 5, 1, head)));
            }
            assertThat(backend.requests()).as(head).isZero();
        }
        assertThat(gateway.diagnostics()).doesNotContain("upstream_failed");
    }

    @Test
    void aFloodOfResetsEndsTheConnection() throws IOException {
        start("http", "");
        try (Wire wire = rawConnection()) {
            wire.send(IntStream.range(0, 510)
                    .mapToObj(each -> get(2 * each + 1) + frame(3, 0, 2 * each + 1, "\0\0\0\b"))
                    .collect(Collectors.joining()));
            gateway.awaitDiagnostic("http2_connection_closed error=ENHANCE_YOUR_CALM");
        }
        assertThat(streams.get("/").status()).isEqualTo(200);
        streams.close();
        gateway.awaitAtRest();
    }
}
