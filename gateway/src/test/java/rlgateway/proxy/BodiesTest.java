package rlgateway.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpClientRequest;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import rlgateway.responder.Responder;
import rlgateway.testing.Await;
import rlgateway.testing.Flood;
import rlgateway.testing.RawBackend;
import rlgateway.testing.Response;
import rlgateway.testing.RunningGateway;
import rlgateway.testing.Streams;
import rlgateway.testing.Wire;

/** Uploads and streamed responses over HTTP/1.1: their pace, their interim responses, and their early ends. */
class BodiesTest {
    private static final String OK = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";
    private static final String STREAM =
            "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n";
    private static final int LARGE = 64 << 20;

    @AutoClose
    private RunningGateway gateway;

    @AutoClose
    private RawBackend backend;

    private void start(String settings, RawBackend.Script script) throws IOException {
        backend = new RawBackend(script);
        gateway = RunningGateway.start("""
                workers = 1
                buckets { once { key = all, rate = "1/min" }, alone { key = all, in-flight = 1 } }
                defaults.upstream = "%s"
                locations = [ { path = "/once", buckets = [once] }, { path = "/alone", buckets = [alone] }, { path = "/" } ]
                %s
                """.formatted(backend.url(), settings));
    }

    private static void readAndAccept(String line, MultiMap headers, Wire wire) throws IOException {
        wire.in().skipNBytes(headers.contains("Content-Length") ? Long.parseLong(headers.get("Content-Length")) : 0);
        wire.send(OK);
    }

    @Test
    void continueIsSaidOnlyAfterAdmission() throws IOException {
        start("", BodiesTest::readAndAccept);
        String[] expecting = {"Expect: 100-continue", "Content-Length: " + (2 << 20)};
        try (Wire wire = gateway.connect()) {
            assertThat(wire.request("POST", "/once", expecting).head().status()).isEqualTo(100);
            assertThat(wire.send("x".repeat(2 << 20)).response().body()).isEqualTo("ok");
            Response denial = wire.request("POST", "/once", expecting).response();
            assertThat(denial.status()).isEqualTo(429);
            assertThat(denial.header("Connection")).isEqualTo("close");
            assertThat(wire.ends()).isTrue();
        }
        gateway.awaitAtRest();
    }

    @Test
    void aSmallDeniedBodyIsReadAwayAndIsNeverTakenForARequest() throws IOException {
        start("", BodiesTest::readAndAccept);
        gateway.get("/once");
        String body = "GET /hidden HTTP/1.1\r\nHost: a\r\n\r\n".repeat(10_000);
        try (Wire wire = gateway.connect()) {
            for (int each = 0; each < 3; each++) {
                assertThat(wire.request("POST", "/once", "Content-Length: " + body.length())
                                .send(body)
                                .response()
                                .status())
                        .isEqualTo(429);
            }
            assertThat(wire.request("GET", "/last").response().body()).isEqualTo("ok");
        }
        gateway.logOf("/last");
        assertThat(gateway.logLines()).hasSize(5);
    }

    @Test
    void aClientThatSendsALargeBodyBeforeItReadsStillGetsItsDenial() throws IOException {
        start("", BodiesTest::readAndAccept);
        gateway.get("/once");
        Response denial = gateway.send("POST", "/once", "x".repeat(16 << 20));
        assertThat(denial.status()).isEqualTo(429);
        assertThat(denial.header("Connection")).isEqualTo("close");
    }

    @Test
    void anEndlessDeniedBodyIsNotReadForEver() throws IOException {
        start("", BodiesTest::readAndAccept);
        gateway.get("/once");
        try (Wire wire = gateway.connect().request("POST", "/once", "Content-Length: " + (1L << 40))) {
            assertThat(new Flood(wire, 1L << 40).whole()).isFalse();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anUpstreamsRefusalOfAnUploadUnderWayReachesTheClient(boolean closes) throws IOException {
        start("", (line, headers, wire) -> {
            wire.in().skipNBytes(1 << 20);
            wire.send("HTTP/1.1 413 Too Much\r\nContent-Length: 2\r\n\r\nno");
            if (closes) {
                wire.close();
            } else {
                wire.in().transferTo(OutputStream.nullOutputStream());
            }
        });
        for (int each = 0; each < 20; each++) {
            try (Wire wire = gateway.connect().request("POST", "/", "Content-Length: " + LARGE)) {
                new Flood(wire, LARGE);
                assertThat(wire.response().body()).isEqualTo("no");
            }
        }
        gateway.awaitAtRest();
        Await.until("no connection with half a request is kept", () -> backend.openConnections() == 0);
    }

    @Test
    void anUploadGoesAtTheUpstreamsPaceAndMayBeAnsweredAsItGoes() throws Exception {
        CountDownLatch stalled = new CountDownLatch(1);
        start("", (line, headers, wire) -> {
            wire.send(STREAM);
            stalled.await();
            wire.send(Flood.read(wire, LARGE) == LARGE ? "5\r\nwhole\r\n0\r\n\r\n" : "0\r\n\r\n");
        });
        try (Wire wire = gateway.connect().request("PUT", "/", "Content-Length: " + LARGE)) {
            assertThat(new Flood(wire, LARGE).awaitStall()).isLessThan(LARGE);
            stalled.countDown();
            assertThat(wire.response().body()).isEqualTo("whole");
        }
    }

    @Test
    void anUploadThatIsCutIsCutForTheUpstream() throws IOException {
        BlockingQueue<String> chunks = new LinkedBlockingQueue<>();
        start("", (line, headers, wire) -> {
            for (byte[] chunk = wire.chunk(); chunk != null; chunk = wire.chunk()) {
                chunks.add(new String(chunk, UTF_8));
            }
        });
        try (Wire wire = gateway.connect()) {
            wire.request("POST", "/", "Transfer-Encoding: Chunked").send("4\r\nhalf\r\n");
            Await.until("the chunk has arrived", () -> !chunks.isEmpty());
        }
        Await.until("the upstream connection is closed", () -> backend.openConnections() == 0);
        assertThat(chunks).as("no last chunk").containsExactly("half");
        assertThat(gateway.logOf("/").getInteger("status")).isEqualTo(499);
    }

    @Test
    void aSlowUploadAndALongStreamOutliveEveryTimeout() throws Exception {
        start(
                "idle-timeout = 1s, header-timeout = 1s, body-timeout = 1s, defaults { response-timeout = 1s, stream-idle-timeout = 1s }",
                (line, headers, wire) -> {
                    wire.in().skipNBytes(25);
                    wire.send(STREAM);
                    for (int each = 0; each < 25; each++) {
                        Thread.sleep(50);
                        wire.send("1\r\nx\r\n");
                    }
                    wire.send("0\r\n\r\n");
                });
        try (Wire wire = gateway.connect().request("POST", "/", "Content-Length: 25")) {
            for (int each = 0; each < 25; each++) {
                Thread.sleep(50);
                wire.send("x");
            }
            assertThat(wire.response().body()).hasSize(25);
        }
    }

    @Test
    void anEventStreamsHeadAndEachEventArriveBeforeTheNextIsMade() throws IOException {
        BlockingQueue<String> events = new LinkedBlockingQueue<>();
        start("", (line, headers, wire) -> {
            wire.send(STREAM);
            while (true) {
                String event = events.take();
                wire.send("%x\r\n%s\r\n".formatted(event.length(), event));
            }
        });
        try (Wire wire = gateway.connect()) {
            assertThat(wire.request("GET", "/").head().header("Content-Type")).isEqualTo("text/event-stream");
            for (int each = 0; each < 5; each++) {
                events.add("data: " + each + "\n\n");
                assertThat(wire.chunk()).asString(UTF_8).isEqualTo("data: " + each + "\n\n");
            }
        }
    }

    @Test
    void aClientThatLeavesAQuietStreamFreesItsSlotAtOnce() throws IOException {
        start("", (line, headers, wire) -> wire.send(line.contains("?quiet") ? STREAM + "1\r\nx\r\n" : OK));
        try (Wire wire = gateway.connect()) {
            wire.request("GET", "/alone?quiet").head();
            assertThat(wire.chunk()).hasSize(1);
            assertThat(gateway.get("/alone").status()).isEqualTo(429);
        }
        Await.until("the upstream connection is closed", () -> backend.openConnections() == 0);
        gateway.logOf("/alone?quiet");
        assertThat(gateway.get("/alone").status()).isEqualTo(200);
    }

    @Test
    void earlyHintsAreRelayedToClientsThatKnowThem() throws IOException {
        start(
                "",
                (line, headers, wire) -> wire.send(
                        "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n" + OK));
        try (Wire wire = gateway.connect()) {
            Response hints = wire.request("GET", "/").response();
            assertThat(hints.status() + " " + hints.header("Link")).isEqualTo("103 </a.css>");
            assertThat(wire.response().body()).isEqualTo("ok");
            assertThat(wire.send("GET / HTTP/1.0\r\n\r\n").response().status()).isEqualTo(200);
        }
        try (Streams streams = new Streams(gateway.port())) {
            List<String> links = new CopyOnWriteArrayList<>();
            HttpClientRequest request =
                    streams.open("GET", "/").earlyHintsHandler(hints -> links.add(hints.get("link")));
            Future<Response> response = Streams.responseTo(request);
            request.end();
            assertThat(Streams.await(response).body()).isEqualTo("ok");
            assertThat(links).containsExactly("</a.css>");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n",
                "Content-Length: 1\r\nContent-Length: 2\r\n\r\nok",
                "Content-Length: -2\r\n\r\nok"
            })
    void aResponseWhoseLengthIsAmbiguousIs502(String rest) throws IOException {
        start("", (line, headers, wire) -> wire.send("HTTP/1.1 200 OK\r\n" + rest));
        assertThat(gateway.get("/").status()).isEqualTo(502);
        Await.until("the upstream connection is closed", () -> backend.openConnections() == 0);
    }

    @Test
    void whatAnUpstreamSendsBeyondItsResponseReachesNoClient() throws IOException {
        start(
                "",
                (line, headers, wire) -> wire.send(
                        OK + (line.contains("/first") ? "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nextra" : "")));
        try (Wire wire = gateway.connect()) {
            wire.send("GET /first HTTP/1.1\r\nHost: a\r\n\r\nGET /second HTTP/1.1\r\nHost: a\r\n\r\n");
            assertThat(wire.response().body()).isEqualTo("ok");
            assertThat(wire.response().body()).isEqualTo("ok");
        }
    }

    @Test
    void aLateVerdictHoldsABodyBackAndThenPassesItWhole() throws Exception {
        backend = new RawBackend((line, headers, wire) ->
                wire.send(line.startsWith("GET") || Flood.read(wire, LARGE) == LARGE ? OK : "broken"));
        try (Responder responder = Responder.start()) {
            gateway = RunningGateway.start(
                    """
                    engine { type = ratelimitly, tenant = "%s", policy.unit = 650ms }
                    resolver { servers = ["127.0.0.1:%d"], timeout = 9s }
                    buckets.all { key = all, rate = "100/s" }
                    locations = [ { path = "/", upstream = "%s", buckets = [all], fail = close } ]
                    """.formatted(responder.tenant(), responder.dns().address().getPort(), backend.url()),
                    Map.of("RATELIMITLY_AUTH_KEY", responder.keyText()));
            responder.delay(Duration.ofMillis(20));
            assertThat(gateway.get("/").body()).isEqualTo("ok");
            try (Streams streams = new Streams(gateway.port())) {
                assertThat(streams.get("/").body()).isEqualTo("ok");
            }
            try (Wire wire = gateway.connect().request("POST", "/", "Content-Length: " + LARGE)) {
                new Flood(wire, LARGE);
                assertThat(wire.response().body()).isEqualTo("ok");
            }
        }
    }
}
