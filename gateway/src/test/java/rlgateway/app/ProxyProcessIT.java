package rlgateway.app;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rlgateway.testing.Await;
import rlgateway.testing.Backend;
import rlgateway.testing.Flood;
import rlgateway.testing.GatewayProcess;
import rlgateway.testing.RawBackend;
import rlgateway.testing.Response;
import rlgateway.testing.Wire;

/** What only a real process shows: signals, a small heap, and the limit on descriptors. */
class ProxyProcessIT {
    private static final String OK = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";
    private static final String OPTIONS = "-Xmx128m -XX:MaxDirectMemorySize=64m";

    @TempDir
    private Path folder;

    private static String forwardingTo(String url, String more) {
        return """
                listen = "127.0.0.1:0"
                workers = 2
                access-log.path = "access.log"
                locations = [ { path = "/", upstream = "%s" } ]
                %s
                """.formatted(url, more);
    }

    private static Response get(GatewayProcess gateway) throws IOException {
        try (Wire wire = gateway.connect()) {
            return wire.request("GET", "/").response();
        }
    }

    @Test
    void evenUnderNohupSighupReloadsAndSigtermDrainsWithoutLosingARequest() throws Exception {
        try (Backend backend = new Backend(Backend::echo);
                GatewayProcess gateway =
                        new GatewayProcess(folder, forwardingTo(backend.url(), ""), OPTIONS, "nohup")) {
            Load load = new Load(gateway.port(0));
            load.awaitMore(100);
            Path rotated = Files.move(folder.resolve("access.log"), folder.resolve("access.log.1"));
            gateway.write(forwardingTo(backend.url(), "defaults.response-headers.X-Edition = second"));
            gateway.signal("HUP");
            Await.until("it has reloaded", () -> gateway.diagnostics().contains(" reloaded"));
            assertThat(get(gateway).header("X-Edition")).isEqualTo("second");
            load.awaitMore(100);

            gateway.signal("TERM");
            assertThat(gateway.exit()).isZero();
            int answered = load.stop() + 1;
            assertThat(backend.requests()).isEqualTo(answered);
            List<String> lines = Files.readAllLines(folder.resolve("access.log"));
            assertThat(lines.size())
                    .isPositive()
                    .isEqualTo(answered - Files.readAllLines(rotated).size());
            assertThat(gateway.diagnostics()).contains(" stopped").doesNotContain("WARN", "ERROR");
        }
    }

    @Test
    void twoGibibytesPassEachWayOnASmallHeap() throws Exception {
        long size = 2L << 30;
        try (RawBackend backend = new RawBackend((line, headers, wire) -> {
                    // Each reader starts late, so that a gateway without backpressure would fill up.
                    Thread.sleep(1000);
                    long received = Flood.read(wire, size);
                    new Flood(wire.send("HTTP/1.1 200 OK\r\nContent-Length: " + received + "\r\n\r\n"), received)
                            .whole();
                });
                GatewayProcess gateway = new GatewayProcess(folder, forwardingTo(backend.url(), ""), OPTIONS);
                Wire wire = gateway.connect()) {
            assertThat(new Flood(wire.request("PUT", "/", "Content-Length: " + size), size).whole())
                    .isTrue();
            assertThat(wire.head().header("Content-Length")).isEqualTo(Long.toString(size));
            Thread.sleep(1000);
            assertThat(Flood.read(wire, size)).isEqualTo(size);
            Await.until(
                    "it is logged",
                    () -> Files.readString(folder.resolve("access.log")).contains(" 200 " + size));
        }
    }

    @ParameterizedTest
    @CsvSource({"auto, connection_limit_reached", "100000, accept_failed"})
    void moreClientsThanDescriptorsAreToldOfWithoutAFloodAndLeaveNoHarm(String maxConnections, String event)
            throws Exception {
        try (RawBackend backend = new RawBackend((line, headers, wire) -> wire.send(OK));
                GatewayProcess gateway = new GatewayProcess(
                        folder,
                        forwardingTo(backend.url(), "header-timeout = 60s, max-connections = " + maxConnections),
                        OPTIONS,
                        "sh",
                        "-c",
                        "ulimit -n 300 && exec \"$@\"",
                        "sh");
                Wire early = gateway.connect()) {
            assertThat(early.request("GET", "/").response().status()).isEqualTo(200);
            List<Wire> crowd = new ArrayList<>();
            for (int each = 0; each < 600; each++) {
                crowd.add(gateway.connect());
            }
            Await.until("it says why", () -> gateway.diagnostics().contains(event));
            assertThat(early.request("GET", "/").response().status()).isEqualTo(200);
            for (Wire wire : crowd) {
                wire.close();
            }
            Await.until("it serves new clients", () -> {
                try {
                    return get(gateway).status() == 200;
                } catch (IOException stillFull) {
                    return false;
                }
            });
            assertThat(gateway.diagnostics().lines().count()).isLessThan(150);
            assertThat(gateway.diagnostics()).doesNotContain("internal_fault");
            gateway.signal("TERM");
            assertThat(gateway.exit()).isZero();
        }
    }
}
