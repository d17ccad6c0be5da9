package rlgateway.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import rlgateway.testing.Await;
import rlgateway.testing.Backend;
import rlgateway.testing.Flood;
import rlgateway.testing.RawBackend;
import rlgateway.testing.Response;
import rlgateway.testing.RunningGateway;
import rlgateway.testing.Wire;

/** Tunnels: the handshake, the flow of bytes, and every way to end. */
class WebSocketTest {
    private static final String[] HANDSHAKE = {"Connection: keep-alive, Upgrade", "Upgrade: WebSocket"};
    private static final String ACCEPTED =
            "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n";
    private static final long LARGE = 64 << 20;

    @AutoClose
    private RunningGateway gateway;

    @AutoClose
    private RawBackend backend;

    private void start(String url, String settings) {
        gateway = RunningGateway.start("""
                buckets.open { key = all, in-flight = 200 }
                locations = [
                  { path = "/private", respond { status = 403 } }
                  { path = "/", upstream = "%s", buckets = [open], %s }
                ]
                """.formatted(url, settings));
    }

    private void start(String settings, RawBackend.Script script) throws IOException {
        backend = new RawBackend(script);
        start(backend.url(), settings);
    }

    private Wire tunnel() throws IOException {
        Wire wire = gateway.connect();
        assertThat(wire.request("GET", "/", HANDSHAKE).head().status()).isEqualTo(101);
        return wire;
    }

    @ParameterizedTest
    @ValueSource(strings = {"http", "h2c"})
    void aRealClientAndServerTalkAndPartProperly(String scheme) throws Exception {
        try (Backend server = new Backend(
                Backend.options().addWebSocketSubProtocol("chat"),
                request -> request.toWebSocket().onSuccess(socket -> {
                    socket.writeTextMessage("from " + request.getHeader("X-Forwarded-For"));
                    socket.textMessageHandler(text -> {
                        if (text.equals("bye")) {
                            socket.close((short) 4000, "done");
                        } else {
                            socket.writeTextMessage(text.toUpperCase(Locale.ROOT));
                        }
                    });
                }))) {
            start(scheme + "://127.0.0.1:" + server.port(), "");
            BlockingQueue<String> heard = new LinkedBlockingQueue<>();
            WebSocket socket = HttpClient.newHttpClient()
                    .newWebSocketBuilder()
                    .subprotocols("chat")
                    .buildAsync(URI.create("ws://127.0.0.1:" + gateway.port() + "/chat"), new WebSocket.Listener() {
                        @Override
                        public CompletionStage<?> onText(WebSocket from, CharSequence text, boolean last) {
                            heard.add(text.toString());
                            from.request(1);
                            return null;
                        }

                        @Override
                        public CompletionStage<?> onClose(WebSocket from, int status, String reason) {
                            heard.add(status + " " + reason);
                            return null;
                        }
                    })
                    .join();
            assertThat(socket.getSubprotocol()).isEqualTo("chat");
            socket.sendText("hello", true).join().sendText("bye", true).join();
            Await.until("all is heard", () -> heard.size() == 3);
            assertThat(heard).containsExactly("from 127.0.0.1", "HELLO", "4000 done");
            assertThat(gateway.logOf("/chat").getInteger("status")).isEqualTo(101);
        }
    }

    @Test
    void whatComesWithTheAcceptanceIsPassedOn() throws IOException {
        start("", (line, headers, wire) -> wire.send(ACCEPTED + "first words\n").close());
        try (Wire wire = tunnel()) {
            assertThat(wire.line()).isEqualTo("first words");
            assertThat(wire.ends()).isTrue();
        }
    }

    @Test
    void aRefusedHandshakeKeepsItsAnswerAndOpensNoWayPastAdmission() throws IOException {
        List<String> seen = new CopyOnWriteArrayList<>();
        start("", (line, headers, wire) -> {
            seen.add(line + " " + headers.get("Proxy-Authorization"));
            wire.send("HTTP/1.1 401 Unauthorized\r\nWWW-Authenticate: Basic\r\nContent-Length: 2\r\n\r\nno");
        });
        try (Wire wire = gateway.connect()) {
            Response refusal = wire.request("GET", "/", HANDSHAKE[0], HANDSHAKE[1], "Proxy-Authorization: x")
                    .request("GET", "/private")
                    .response();
            assertThat(refusal.header("WWW-Authenticate")).isEqualTo("Basic");
            assertThat(refusal.body()).isEqualTo("no");
            assertThat(wire.response().status()).isEqualTo(403);
        }
        assertThat(seen).containsExactly("GET / HTTP/1.1 null");
    }

    @Test
    void noOtherUpgradeIsPassedOnOrBelieved() throws IOException {
        List<String> upgrades = new CopyOnWriteArrayList<>();
        start("", (line, headers, wire) -> {
            upgrades.addAll(headers.getAll("Upgrade"));
            wire.send(ACCEPTED.replace("websocket", "h2c"));
        });
        assertThat(gateway.get("/", "Connection: Upgrade", "Upgrade: other").status())
                .isEqualTo(502);
        assertThat(gateway.get("/", "Connection: Upgrade", "Upgrade: websocket, h2c")
                        .status())
                .isEqualTo(502);
        assertThat(upgrades).doesNotContain("other", "websocket, h2c");
        assertThat(gateway.get("/", HANDSHAKE).status()).isEqualTo(502);
        Await.until("the upstream's connections are closed", () -> backend.openConnections() == 0);
    }

    @Test
    void aClientThatDoesNotReadStallsTheServerAndThenGetsAllUpToItsClose() throws Exception {
        CompletableFuture<Flood> flood = new CompletableFuture<>();
        start("", (line, headers, wire) -> {
            flood.complete(new Flood(wire.send(ACCEPTED), LARGE));
            flood.join().whole();
            wire.close();
        });
        try (Wire wire = tunnel()) {
            assertThat(flood.join().awaitStall()).isLessThan(LARGE);
            assertThat(readSlowly(wire)).isEqualTo(LARGE);
            assertThat(wire.ends()).isTrue();
        }
    }

    @Test
    void aServerThatDoesNotReadStallsTheClientAndThenGetsAllUpToItsClose() throws Exception {
        CountDownLatch stalled = new CountDownLatch(1);
        CompletableFuture<Long> received = new CompletableFuture<>();
        start("", (line, headers, wire) -> {
            wire.send(ACCEPTED);
            stalled.await();
            received.complete(readSlowly(wire));
        });
        try (Wire wire = tunnel()) {
            Flood flood = new Flood(wire, LARGE);
            assertThat(flood.awaitStall()).isLessThan(LARGE);
            stalled.countDown();
            assertThat(flood.whole()).isTrue();
        }
        assertThat(received.join()).isEqualTo(LARGE);
    }

    /** So that the writer closes while every buffer on the way is full. */
    private static long readSlowly(Wire wire) throws Exception {
        long count = 0;
        for (int each = 0; each < LARGE >> 20; each++) {
            count += Flood.read(wire, 1 << 20);
            Thread.sleep(10);
        }
        return count;
    }

    @Test
    void tunnelsThatAreResetOrFallSilentLeaveNothingBehind() throws IOException {
        start("stream-idle-timeout = 1s", (line, headers, wire) -> wire.send(ACCEPTED));
        List<Wire> silent = new ArrayList<>();
        for (int each = 0; each < 100; each++) {
            silent.add(tunnel());
            try (Wire reset = tunnel()) {
                reset.socket().setSoLinger(true, 0);
            }
        }
        for (Wire wire : silent) {
            assertThat(wire.ends()).isTrue();
            wire.close();
        }
        gateway.awaitAtRest();
        Await.until("the upstream's connections are closed", () -> backend.openConnections() == 0);
        assertThat(gateway.log(200)).hasSize(200).allMatch(line -> line.getInteger("status") == 101);
        assertThat(gateway.gateway().localEngine().statistics().slotsHeld("open"))
                .isZero();
    }
}
