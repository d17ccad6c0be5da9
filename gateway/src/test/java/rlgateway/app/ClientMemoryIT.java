package rlgateway.app;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static rlgateway.testing.Frames.PREFACE;
import static rlgateway.testing.Frames.frame;
import static rlgateway.testing.Frames.headOf;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.streams.WriteStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import rlgateway.testing.Await;
import rlgateway.testing.Backend;
import rlgateway.testing.Frames;
import rlgateway.testing.GatewayProcess;
import rlgateway.testing.Wire;

/** Hundreds of clients, each within every limit, that together ask for many times the packaged gateway's heap. */
@Timeout(300)
class ClientMemoryIT {
    /** Nearly as many as {@code max-connections = auto} allows on this heap. */
    private static final int CLIENTS = 500;

    private static final String LONG = "h".repeat(15_000);
    private static final String START = "GET /hold HTTP/1.1\r\nHost: a\r\n";
    private static final String CHUNKED = "POST %s HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n";
    private static final String LARGE = "GET /hold?" + LONG + " HTTP/1.1\r\nHost: a\r\nA: " + LONG + LONG + "\r\n";
    private static final String SHORT_LINES = "a:b\r\n".repeat(6000);
    private static final String NO_WINDOW = frame(4, 0, 0, "\0\4\0\0\0\0");
    private static final Buffer PIECE = Buffer.buffer("x".repeat(60_000));

    private final List<SocketChannel> clients = new ArrayList<>();

    @AutoClose
    private final Backend backend = new Backend(ClientMemoryIT::answer);

    @AutoClose
    private GatewayProcess gateway;

    @TempDir
    Path folder;

    private static void answer(HttpServerRequest request) {
        request.exceptionHandler(closed -> {}).response().exceptionHandler(closed -> {});
        switch (request.path()) {
            case "/piece" -> request.response().end(PIECE);
            case "/endless" -> pour(request.pause().response().setChunked(true));
            case "/tunnel" -> {
                request.response().putHeader("Connection", "upgrade").putHeader("Upgrade", "websocket");
                request.toNetSocket().onSuccess(socket -> pour(socket.pause().exceptionHandler(closed -> {})));
            }
            default -> request.pause();
        }
    }

    private static void pour(WriteStream<Buffer> response) {
        response.write(PIECE).onSuccess(written -> Backend.VERTX.runOnContext(next -> pour(response)));
    }

    private void start(String javaOptions) throws IOException {
        gateway = new GatewayProcess(
                folder, """
                listen = "127.0.0.1:0"
                admin.listen = "127.0.0.1:0"
                workers = 2
                header-timeout = 5min
                access-log.path = off
                upstreams.narrow { servers = ["%1$s"], max-connections = 1, connect-timeout = 5min }
                locations = [{ path = "/ok", respond {} }, { path = "/queue", upstream = narrow }, { upstream = "%1$s" }]
                """.formatted(backend.url()), "-Xmx48m -XX:TieredStopAtLevel=1 " + javaOptions);
    }

    @AfterEach
    void closeClients() throws IOException {
        for (SocketChannel client : clients) {
            client.close();
        }
    }

    private static String streams(int count, IntFunction<String> stream) {
        return IntStream.range(0, count)
                .mapToObj(at -> stream.apply(2 * at + 1))
                .collect(Collectors.joining());
    }

    static Stream<Named<String>> floods() {
        return Stream.of(
                Named.of("unfinished long heads", LARGE + "Unfinished"),
                Named.of("long heads that wait for an answer", LARGE + "\r\n"),
                Named.of("heads of short lines", START + SHORT_LINES),
                Named.of("trailers after an early answer", CHUNKED.formatted("/ok") + "0\r\n" + SHORT_LINES),
                Named.of("pipelined requests", (START + "\r\n").repeat(2000)),
                Named.of("chunks of one byte", CHUNKED.formatted("/hold") + "1\r\nx\r\n".repeat(10_000)),
                Named.of("uploads that nobody reads", CHUNKED.formatted("/hold") + "fffffff\r\n" + LONG.repeat(100)),
                Named.of("responses that nobody reads", "GET /endless HTTP/1.1\r\nHost: a\r\n\r\n"),
                Named.of("HTTP/2 streams", PREFACE + streams(128, id -> Frames.get(id, "/hold"))),
                Named.of(
                        "HTTP/2 heads that repeat a line of their table",
                        PREFACE
                                + streams(
                                        20,
                                        id -> frame(1, 5, id, headOf("/hold") + "@\1a\1b" + "\u00be".repeat(2000)))),
                Named.of(
                        "unfinished HTTP/2 heads",
                        PREFACE
                                + frame(1, 1, 1, headOf("/hold"))
                                + frame(9, 0, 1, "\0\1a\1b".repeat(3000)).repeat(4)),
                Named.of(
                        "HTTP/2 frames of one byte",
                        PREFACE
                                + frame(1, 4, 1, headOf("/hold"))
                                + frame(0, 0, 1, "x").repeat(6000)),
                Named.of(
                        "HTTP/2 pings, the last unfinished",
                        PREFACE + frame(6, 0, 0, "12345678").repeat(6000) + "\0"),
                Named.of(
                        "HTTP/2 responses that have no window",
                        PREFACE + NO_WINDOW + streams(10, id -> Frames.get(id, "/piece"))));
    }

    @ParameterizedTest
    @MethodSource("floods")
    void aFloodIsShedWhileSmallRequestsPass(String flood) throws Exception {
        start("");
        sendAtOnce(flood);

        Await.until(
                "some are refused",
                () -> !gateway.alive() || gateway.diagnostics().contains("request_memory_full"));
        for (int each = 0; each < 20; each++) {
            assertThat(gateway.statusOf("/ok", "small")).isEqualTo(200);
        }

        closeClients();
        awaitAtRest();
        assertThat(gateway.statusOf("/ok?" + LONG, LONG + LONG)).isEqualTo(200);
        assertThat(gateway.diagnostics()).doesNotContain("internal_fault", "no valid response");
        gateway.assertToldWithoutAFlood("request_memory_full");
    }

    @Test
    void whatFindsNoRoomIsToldSo() throws Exception {
        start("");
        // Each is so small that the room which a refused one leaves fits neither of the requests below.
        sendAtOnce(START + "a:b\r\n".repeat(300));
        Await.until("some are refused", () -> gateway.diagnostics().contains("request_memory_full"));

        try (Wire wire = gateway.connect()) {
            assertThat(wire.send(START + SHORT_LINES + "\r\n").response().status())
                    .isEqualTo(503);
            assertThat(wire.ends()).isTrue();
        }
        try (Wire wire = gateway.connect()) {
            wire.send(PREFACE + frame(1, 5, 1, headOf("/ok") + "@\1a\1b" + "\u00be".repeat(2000)));
            assertThat(Frames.awaitFrame(wire, 3))
                    .as("RST_STREAM with REFUSED_STREAM")
                    .containsExactly(1, 7);
            assertThat(Frames.awaitFrame(wire.send(Frames.get(3, "/ok")), 1))
                    .as("HEADERS")
                    .startsWith(3);
        }
    }

    @Test
    void aStreamWhoseBodyFindsNoRoomIsResetAlone() throws Exception {
        start("");
        try (Wire wire = gateway.connect()) {
            wire.send(PREFACE + NO_WINDOW + streams(120, id -> Frames.get(id, "/endless")));
            assertThat(Frames.awaitFrame(wire, 3))
                    .as("RST_STREAM with INTERNAL_ERROR")
                    .endsWith(2);
            Await.until(
                    "it is over for the upstream", () -> gateway.scrape().sum("rl_gateway_upstream_in_flight") < 120);

            wire.send(streams(120, id -> frame(3, 0, id, "\0\0\0\b")));
            Await.until("the others give all back", () -> gateway.scrape().sum("rl_gateway_request_memory_bytes") == 0);
            wire.send(Frames.get(241, "/ok"));
            Await.until(
                    "the connection serves on", () -> Frames.awaitFrame(wire, 1).get(0) == 241);
        }
        awaitAtRest();
        assertThat(gateway.scrape().sum("rl_gateway_requests_total")).isEqualTo(121);
        assertThat(gateway.diagnostics()).doesNotContain("internal_fault", "library_warning", "upstream_failed");
    }

    @Test
    void requestsThatLeaveAQueueAreNotKeptByIt() throws Exception {
        start("");
        for (int each = 0; each < 2; each++) {
            connect().write(ByteBuffer.wrap("GET /queue HTTP/1.1\r\nHost: a\r\n\r\n".getBytes(ISO_8859_1)));
        }
        Await.until("each worker's one connection is busy", () -> backend.requests() == 2);
        for (int each = 0; each < 1500; each++) {
            try (Wire wire = gateway.connect()) {
                wire.send(LARGE.replace("/hold", "/queue") + "\r\n").socket().shutdownOutput();
                wire.in().readAllBytes();
            }
        }

        assertThat(gateway.statusOf("/ok", "small")).isEqualTo(200);
        assertThat(gateway.diagnostics()).doesNotContain("request_memory_full");
    }

    @Test
    void clientsThatLeaveAStalledTransferLeaveNoBufferBehind() throws Exception {
        start("-Dio.netty.leakDetection.level=paranoid -Dio.netty.leakDetection.targetRecords=0");
        String post = CHUNKED.formatted("/hold");
        String tunnel = "GET /tunnel HTTP/1.1\r\nHost: a\r\nConnection: upgrade\r\nUpgrade: websocket\r\n\r\n";
        ByteBuffer chunks = ByteBuffer.wrap(
                ("400\r\n" + "x".repeat(1024) + "\r\n").repeat(500).getBytes(ISO_8859_1));
        for (String head : List.of(post, START + "\r\n" + post, CHUNKED.formatted("/endless"), tunnel)) {
            for (int linger : new int[] {-1, 0}) {
                try (SocketChannel client = connect().setOption(StandardSocketOptions.SO_LINGER, linger)) {
                    client.write(ByteBuffer.wrap(head.getBytes(ISO_8859_1)));
                    if (head.equals(tunnel)) {
                        client.read(ByteBuffer.allocate(1));
                    }
                    client.configureBlocking(false);
                    Await.until("it stalls", () -> {
                        int sent = client.write(chunks.hasRemaining() ? chunks : chunks.rewind());
                        return sent == 0 && gateway.scrape().sum("rl_gateway_request_memory_bytes") > 0;
                    });
                    chunks.rewind();
                }
            }
        }
        // A close that waits behind unread bytes is not seen until the upstream moves.
        backend.close();
        awaitAtRest();

        // Netty reports a buffer that the collector has found only when it next makes one.
        for (int each = 0; each < 3; each++) {
            gateway.jcmd("GC.run");
            assertThat(gateway.statusOf("/ok", "small")).isEqualTo(200);
        }
        gateway.signal("TERM");
        assertThat(gateway.exit()).isZero();
        assertThat(gateway.diagnostics()).doesNotContain("LEAK", "internal_fault");
    }

    /** The gateway is stopped meanwhile, so that a worker finds all of its clients ready in one turn of its loop. */
    private void sendAtOnce(String octets) throws Exception {
        while (clients.size() < CLIENTS) {
            connect().configureBlocking(false);
        }
        Await.until("all are connected", () -> gateway.scrape().sum("rl_gateway_connections") == CLIENTS);
        ByteBuffer bytes = ByteBuffer.wrap(octets.getBytes(ISO_8859_1));
        gateway.signal("STOP");
        for (SocketChannel client : clients) {
            client.write(bytes.rewind());
        }
        gateway.signal("CONT");
    }

    private SocketChannel connect() throws IOException {
        SocketChannel client = SocketChannel.open().setOption(StandardSocketOptions.SO_RCVBUF, 4096);
        clients.add(client);
        client.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), gateway.port(0)));
        return client;
    }

    private void awaitAtRest() {
        Await.until("nothing is held", () -> {
            assertThat(gateway.alive()).as(gateway::diagnostics).isTrue();
            GatewayProcess.Scrape metrics = gateway.scrape();
            return metrics.sum("rl_gateway_connections") + metrics.sum("rl_gateway_request_memory_bytes") == 0;
        });
    }
}
