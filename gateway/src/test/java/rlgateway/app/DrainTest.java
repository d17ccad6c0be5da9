package rlgateway.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpServerRequest;
import java.net.SocketException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import rlgateway.testing.Await;
import rlgateway.testing.Backend;
import rlgateway.testing.Response;
import rlgateway.testing.RunningGateway;
import rlgateway.testing.Streams;
import rlgateway.testing.Wire;

/** A drain finishes what has begun, and gives every client the chance to hear of it. */
class DrainTest {
    private static final int LARGE = 16 << 20;

    private final BlockingQueue<HttpServerRequest> held = new LinkedBlockingQueue<>();

    @AutoClose
    private final Backend backend = new Backend(request -> {
        switch (request.path()) {
            case "/hold" -> held.add(request);
            case "/large" -> request.response().end(Buffer.buffer(new byte[LARGE]));
            case "/socket" ->
                request.toWebSocket().onSuccess(socket -> socket.textMessageHandler(socket::writeTextMessage));
            default -> Backend.echo(request);
        }
    });

    @AutoClose
    private RunningGateway gateway;

    private void start(String settings) {
        gateway = RunningGateway.start(
                "locations = [ { path = \"/\", upstream = \"%s\" } ]\n%s".formatted(backend.url(), settings));
    }

    private Thread drain() {
        Thread drain = new Thread(() -> {
            try {
                gateway.gateway().drain();
            } catch (InterruptedException interrupted) {
                throw new AssertionError(interrupted);
            }
        });
        drain.start();
        return drain;
    }

    private void awaitRefusal() {
        Await.until("connections are refused", () -> {
            try {
                gateway.connect().close();
                return false;
            } catch (SocketException refused) {
                return true;
            }
        });
    }

    @Test
    void aDrainUnderLoadLosesNoRequest() throws InterruptedException {
        start("");
        Load load = new Load(gateway.port());
        load.awaitMore(300);
        drain().join();
        assertThat(gateway.logLines()).hasSize(load.stop()).hasSize(backend.requests());
        assertThat(gateway.diagnostics()).contains("stopped").doesNotContain("drain_timed_out");
    }

    @Test
    void requestsInFlightFinishAfterIdleConnectionsHaveClosed() throws Exception {
        start("");
        Thread drain;
        try (Wire idle = gateway.connect();
                Wire unused = gateway.connect();
                Wire waiting = gateway.connect();
                Streams streams = new Streams(gateway.port())) {
            idle.request("GET", "/").response();
            waiting.request("GET", "/hold");
            HttpClientRequest stream = streams.open("GET", "/hold");
            Future<Response> streamed = Streams.responseTo(stream);
            stream.end();
            Await.until("both are forwarded", () -> held.size() == 2);
            drain = drain();
            awaitRefusal();
            assertThat(idle.ends()).isTrue();
            assertThat(unused.ends()).isTrue();

            held.forEach(request -> request.response().end("done"));
            Response response = waiting.response();
            assertThat(response.body()).isEqualTo("done");
            assertThat(response.header("Connection")).isEqualTo("close");
            assertThat(Streams.await(streamed).body()).isEqualTo("done");
            drain.join();
        }
        assertThat(gateway.diagnostics()).doesNotContain("drain_timed_out");
    }

    @Test
    void aSlowClientGetsTheLastOfItsResponse() throws Exception {
        start("drain-timeout = 60s");
        try (Wire wire = gateway.connect()) {
            wire.request("GET", "/large").head();
            Thread drain = drain();
            for (int read = 0; read < LARGE; read += 1 << 17) {
                assertThat(wire.in().readNBytes(1 << 17).length).isEqualTo(1 << 17);
                Thread.sleep(10);
            }
            drain.join();
        }
    }

    @Test
    void newConnectionsAreServedDuringTheDelay() throws InterruptedException {
        start("drain-delay = 2s");
        gateway.get("/warm");
        Thread drain = drain();
        Await.until("the drain has begun", gateway.gateway()::draining);
        assertThat(gateway.get("/").status()).isEqualTo(200);
        drain.join();
    }

    @Test
    void atTheTimeoutWhatIsLeftIsVisiblyCutAndLogged() throws Exception {
        start("drain-timeout = 2s");
        try (Wire stream = gateway.connect();
                Wire tunnel = gateway.connect()) {
            stream.send("GET /hold HTTP/1.0\r\n\r\n");
            held.take().response().setChunked(true).write("half");
            tunnel.request(
                            "GET",
                            "/socket",
                            "Connection: Upgrade",
                            "Upgrade: websocket",
                            "Sec-WebSocket-Version: 13",
                            "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==")
                    .head();
            Thread drain = drain();
            awaitRefusal();
            // A text frame of one letter, with a mask of zeros.
            assertThat(tunnel.send("\u0081\u0081\0\0\0\0x").in().readNBytes(3)).endsWith('x');
            drain.join();
            assertThat(stream.response().complete()).isFalse();
            assertThat(tunnel.ends()).isTrue();
        }
        assertThat(gateway.logLines()).hasSize(2);
        assertThat(gateway.diagnostics()).contains("drain_timed_out connections_cut=2");
    }
}
