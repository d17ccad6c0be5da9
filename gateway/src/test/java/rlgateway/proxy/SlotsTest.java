package rlgateway.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.http.HttpClientAgent;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.http.RequestOptions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import rlgateway.testing.Await;
import rlgateway.testing.Backend;
import rlgateway.testing.ExactEngine;
import rlgateway.testing.Response;
import rlgateway.testing.RunningGateway;
import rlgateway.testing.Wire;

/** An {@code in-flight} slot is held for the whole exchange, and comes back however that ends. */
@ParameterizedClass
@EnumSource
class SlotsTest {
    private static final int TUNNELS = 200;

    private final AtomicInteger openUpstream = new AtomicInteger();

    @AutoClose
    private final Backend backend = new Backend(this::answer);

    @AutoClose
    private final RunningGateway gateway;

    SlotsTest(ExactEngine engine) {
        gateway = engine.start(backend, """
                buckets.one { key = all, in-flight = 1 }
                buckets.tunnels { key = all, in-flight = %d }
                locations = [
                  { path = "/impatient", buckets = [one], response-timeout = 50ms, stream-idle-timeout = 50ms }
                  { path = "/refused", buckets = [one], upstream = "http://127.0.0.1:%d" }
                  { path = "/tunnels/idle", buckets = [tunnels], stream-idle-timeout = 200ms }
                  { path = "/tunnels", buckets = [tunnels] }
                  { path = "/", buckets = [one] }
                ]
                """.formatted(TUNNELS, Await.freePort()));
    }

    private void answer(HttpServerRequest request) {
        String script = request.query() == null ? "" : request.query();
        switch (script) {
            case "" -> request.response().end("ok");
            case "cut" -> request.connection().close();
            case "socket" ->
                request.toWebSocket().onSuccess(socket -> {
                    openUpstream.incrementAndGet();
                    socket.exceptionHandler(reset -> {}).closeHandler(closed -> openUpstream.decrementAndGet());
                });
            default -> {
                openUpstream.incrementAndGet();
                request.response().closeHandler(closed -> openUpstream.decrementAndGet());
                if (script.equals("quiet")) {
                    request.response().setChunked(true).write("first");
                }
            }
        }
    }

    private Wire webSocket(String path) throws IOException {
        Wire wire = gateway.connect()
                .request(
                        "GET",
                        path + "?socket",
                        "Connection: Upgrade",
                        "Upgrade: websocket",
                        "Sec-WebSocket-Version: 13",
                        "Sec-WebSocket-Key: MDEyMzQ1Njc4OWFiY2RlZg==");
        assertThat(wire.head().status()).isEqualTo(101);
        return wire;
    }

    private void assertHeld() {
        Await.until("the upstream has the request", () -> openUpstream.get() == 1);
        Response denied = gateway.get("/");
        assertThat(denied.status()).isEqualTo(429);
        assertThat(denied.json().getJsonArray("violated-policies")).containsExactly("one");
    }

    private void awaitFree() {
        Await.until("the upstream is let go", () -> openUpstream.get() == 0);
        Await.until("the slot is free", () -> gateway.get("/").status() == 200);
    }

    @Test
    void aClientThatLeavesAQuietStreamFreesItsSlot() throws IOException {
        try (Wire client = gateway.connect().request("GET", "/?quiet")) {
            assertThat(client.head().status()).isEqualTo(200);
            assertThat(client.chunk()).asString().isEqualTo("first");
            assertHeld();
        }
        awaitFree();
    }

    @Test
    void aClientThatLeavesMidUploadFreesItsSlot() throws IOException {
        try (Wire client = gateway.connect().request("POST", "/?hang", "Content-Length: 100")) {
            client.send("a part");
            assertHeld();
        }
        awaitFree();
    }

    @Test
    void aResetStreamFreesItsSlotWhileItsConnectionStays() {
        HttpClientAgent client = Backend.VERTX.createHttpClient(
                new HttpClientOptions().setProtocolVersion(HttpVersion.HTTP_2).setHttp2ClearTextUpgrade(false));
        try {
            HttpClientRequest stream = client.request(new RequestOptions().setAbsoluteURI(gateway.url("/?hang")))
                    .await();
            stream.exceptionHandler(reset -> {}).end();
            assertHeld();
            stream.reset();
            awaitFree();
        } finally {
            client.close().await();
        }
    }

    @Test
    void everyUpstreamFailureFreesTheSlot() {
        List<Integer> statuses = new ArrayList<>();
        for (String target : List.of("/refused", "/?cut", "/impatient?hang")) {
            Await.until(target + " is admitted", () -> {
                int status = gateway.get(target).status();
                return status != 429 && statuses.add(status);
            });
        }
        assertThat(statuses).containsExactly(502, 502, 504);
        awaitFree();
    }

    @Test
    void aWebSocketHoldsItsSlotUntilItCloses() throws IOException {
        Wire socket = webSocket("/");
        assertHeld();
        socket.close();
        awaitFree();
    }

    @Test
    void tunnelsThatAreResetOrFallSilentLeakNothing() throws IOException {
        List<Wire> sockets = new ArrayList<>();
        for (int pair = 0; pair < TUNNELS / 2; pair++) {
            sockets.add(webSocket("/tunnels/idle"));
            try (Wire reset = webSocket("/tunnels")) {
                reset.socket().setSoLinger(true, 0);
            }
        }
        for (Wire silent : sockets) {
            assertThat(silent.ends()).isTrue();
            silent.close();
        }
        Await.until("the upstream legs close", () -> openUpstream.get() == 0);
        Await.until("the client legs close", () -> gateway.gateway().workers().connections() == 0);
        gateway.log(TUNNELS);

        sockets.clear();
        for (int slot = 0; slot < TUNNELS; slot++) {
            sockets.add(webSocket("/tunnels"));
        }
        assertThat(gateway.get("/tunnels").status()).isEqualTo(429);
        for (Wire socket : sockets) {
            socket.close();
        }
    }
}
