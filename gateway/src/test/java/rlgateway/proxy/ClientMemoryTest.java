package rlgateway.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Future;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import rlgateway.testing.Await;
import rlgateway.testing.Backend;
import rlgateway.testing.Pki;
import rlgateway.testing.RawBackend;
import rlgateway.testing.Response;
import rlgateway.testing.RunningGateway;
import rlgateway.testing.Streams;
import rlgateway.testing.Wire;

/** What one connection is charged for, and that it all comes back while the connection lives on. */
class ClientMemoryTest {
    @AutoClose
    private final Backend echo = new Backend(Backend::echo);

    @AutoClose
    private RunningGateway gateway;

    private void start(String upstream, String settings) {
        gateway = RunningGateway.start("""
                workers = 1
                locations = [{ path = "/early", respond.body = early }, { upstream = "%s" }]
                %s
                """.formatted(upstream, settings));
    }

    private long held() {
        return gateway.gateway().clientMemory();
    }

    private static String body(Random random) {
        return "b".repeat(random.nextInt(1 << random.nextInt(19)));
    }

    private static String echoed(Response response) {
        return new JsonObject(response.body()).getString("body");
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void http1RequestsOfEveryShapeGiveAllBack(long seed) throws IOException {
        start(echo.url(), "");
        Random random = new Random(seed);
        try (Wire wire = gateway.connect()) {
            for (int round = 0; round < 60; round++) {
                String body = body(random);
                int ahead = random.nextInt(1 << random.nextInt(8));
                wire.send("GET /early HTTP/1.1\r\nHost: a\r\n\r\n".repeat(ahead));
                boolean early = random.nextInt(3) == 0;
                if (early || random.nextBoolean()) {
                    wire.request("POST", early ? "/early" : "/", "Content-Length: " + body.length())
                            .send(body);
                } else {
                    wire.request("POST", "/", "Transfer-Encoding: chunked").send(chunks(body, random));
                }
                for (int each = 0; each < ahead; each++) {
                    assertThat(wire.response().body()).isEqualTo("early");
                }
                Response last = wire.response();
                assertThat(early ? last.body() : echoed(last)).isEqualTo(early ? "early" : body);
            }
            Await.until("all is given back", () -> held() == 0);
            assertThat(wire.request("GET", "/early").response().status()).isEqualTo(200);
        }
    }

    private static String chunks(String body, Random random) {
        StringBuilder chunks = new StringBuilder();
        for (int at = 0; at < body.length(); ) {
            int end = Math.min(body.length(), at + 1 + random.nextInt(1 << random.nextInt(14)));
            chunks.append("%x\r\n%s\r\n".formatted(end - at, body.substring(at, end)));
            at = end;
        }
        return chunks + "0\r\n" + "Trailing: line\r\n".repeat(random.nextInt(3)) + "\r\n";
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void http2StreamsGiveAllBackHoweverTheyEnd(long seed) {
        start(echo.url(), "");
        Random random = new Random(seed);
        try (Streams streams = new Streams(gateway.port())) {
            List<HttpClientRequest> abandoned = new ArrayList<>();
            for (int round = 0; round < 40; round++) {
                String body = body(random);
                switch (random.nextInt(3)) {
                    case 0 ->
                        assertThat(echoed(streams.send("POST", "/", body))).isEqualTo(body);
                    case 1 ->
                        assertThat(streams.send("POST", "/early", body).body()).isEqualTo("early");
                    default -> {
                        HttpClientRequest request = streams.open("POST", "/").setChunked(true);
                        Streams.await(request.write(body + "b"));
                        abandoned.add(request);
                    }
                }
            }
            Await.until("the open streams are counted", () -> held() > 0);
            abandoned.forEach(request -> request.reset(8));
            assertThat(streams.get("/early").status()).isEqualTo(200);
            Await.until("all is given back", () -> held() == 0);
        }
    }

    @Test
    void theBodyOfAStreamWithARefusedHeadIsNotCounted() {
        start(echo.url(), "max-header-size = 1KiB");
        try (Streams streams = new Streams(gateway.port())) {
            HttpClientRequest request =
                    streams.open("POST", "/", "A: " + "a".repeat(2000)).setChunked(true);
            Future<Response> response = Streams.responseTo(request);
            Streams.await(request.write("b".repeat(1 << 20)));
            assertThat(Streams.await(response).status()).isEqualTo(431);
            Await.until("all is given back", () -> held() == 0);
        }
    }

    @Test
    void aHeadIsCountedBehindTls(@TempDir Path folder) throws Exception {
        Pki pki = new Pki(folder);
        String site = pki.issue("site", Pki.Key.EC_PKCS8, "site.test");
        start(echo.url(), "listen = [{ address = \"127.0.0.1:0\", tls = [" + site + "] }]");
        try (Wire wire = pki.secure(gateway.connect(), "site.test")) {
            wire.send("GET /early HTTP/1.1\r\nHost: a\r\n" + "a:b\r\n".repeat(2000));
            Await.until("its lines are counted", () -> held() > 2000 * 100);
            assertThat(wire.send("\r\n").response().body()).isEqualTo("early");
            Await.until("all is given back", () -> held() == 0);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSlowReaderHoldsLittleAndGetsAll(boolean upstreamCloses) throws Exception {
        int pieces = 1024;
        String piece = "x".repeat(1 << 16);
        AtomicLong sent = new AtomicLong();
        try (var source = new RawBackend((line, headers, wire) -> {
            wire.send("HTTP/1.1 200 OK\r\nContent-Length: " + pieces * piece.length() + "\r\n\r\n");
            while (sent.incrementAndGet() <= pieces) {
                wire.send(piece);
            }
            if (upstreamCloses) {
                wire.close();
            }
        })) {
            start(source.url(), "");
            try (Wire wire = gateway.connect()) {
                wire.request("GET", "/").head();
                Await.until("the upstream stalls", () -> {
                    long before = sent.get();
                    Thread.sleep(100);
                    return held() > 64 * 1024 && sent.get() == before;
                });
                assertThat(held()).isLessThan(400 * 1024);

                // Slowly enough that the upstream is done while much is still on its way.
                for (int each = 0; each < pieces; each++) {
                    wire.in().skipNBytes(piece.length());
                    Thread.sleep(each > pieces - 200 ? 1 : 0);
                }
                Await.until("all is given back", () -> held() == 0);
                assertThat(wire.request("GET", "/early").response().body()).isEqualTo("early");
            }
        }
    }
}
