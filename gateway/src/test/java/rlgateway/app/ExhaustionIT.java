package rlgateway.app;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import rlgateway.testing.Await;
import rlgateway.testing.GatewayProcess;
import rlgateway.testing.RawBackend;
import rlgateway.testing.Wire;

/** The packaged gateway on a small heap, short of one thing after another. */
@Timeout(300)
class ExhaustionIT {
    private static final String SMALL = "-Xmx48m -XX:TieredStopAtLevel=1";
    private static final String PORTS = """
            listen = "127.0.0.1:0"
            admin.listen = "127.0.0.1:0"
            workers = 2
            """;
    private static final String LOST = "rl_gateway_lost_log_lines_total";
    private static final int BUCKETS = 32;

    @TempDir
    Path folder;

    @Test
    void aFullDiskCostsCountedLinesAndNoRequest() throws Exception {
        Path log = Files.createSymbolicLink(folder.resolve("access.log"), Path.of("/dev/full"));
        try (var gateway = new GatewayProcess(
                folder, PORTS + "access-log.path = access.log\nlocations = [{ respond {} }]", SMALL)) {
            flood(gateway, 1000, request -> "/", request -> "");
            Await.until("the lines are counted as lost", () -> gateway.scrape().sum(LOST) == 1000);
            gateway.assertToldWithoutAFlood("access_log_lines_lost");

            Files.delete(log);
            gateway.signal("HUP");
            Await.until("it has reloaded", () -> gateway.diagnostics().contains(" reloaded"));
            flood(gateway, 1, request -> "/after", request -> "");
            Await.until("the log is written again", () -> Files.readString(log).contains("GET /after "));
        }
    }

    /** All at once, since they share the heap. */
    @Test
    void floodsOfLongAndBusyKeysFitBesideALogThatNobodyReads() throws Exception {
        String rules = PORTS
                + """
                access-log.format = json
                buckets.once { key = "$http_key", rate = "1/h" }
                locations = [
                  { path = "/once", buckets = [once], respond {} }
                  { path = "/long", buckets = [%s], respond {} }
                  { path = "/busy", buckets = [%s], respond {} }
                ]
                """.formatted(each("long%d", ","), each("busy%d", ","))
                + each("buckets.long%d { key = \"$http_key\", rate = \"1000/h\" }\n", "")
                + each("buckets.busy%d { key = \"$http_key\", rate = \"1000/4s\" }\n", "");
        try (var gateway = new GatewayProcess(folder, rules, SMALL)) {
            long mostKeys = gateway.scrape().sum("rl_gateway_max_keys");
            int clients = (int) (mostKeys / BUCKETS);
            String padding = "k".repeat(15_000);
            flood(gateway, 1, request -> "/once", request -> "spent");
            flood(gateway, 2 * clients, request -> "/long?" + padding, request -> padding + request);

            GatewayProcess.Scrape flooded = gateway.scrape();
            assertThat(flooded.sum("rl_gateway_keys")).isEqualTo(mostKeys);
            assertThat(flooded.sum("rl_gateway_evictions_total")).isPositive();
            assertThat(flooded.sum(LOST)).isPositive();

            for (long end = System.nanoTime() + Duration.ofSeconds(5).toNanos(); System.nanoTime() < end; ) {
                flood(gateway, clients, request -> "/busy", Integer::toString);
            }
            assertThat(gateway.statusOf("/once", "spent")).isEqualTo(429);
            assertThat(gateway.statusOf("/once", "newcomer")).isEqualTo(200);
            assertThat(gateway.statusOf("/once", padding.repeat(3))).isEqualTo(431);
            gateway.assertToldWithoutAFlood("access_log_lines_lost");

            CompletableFuture<Long> read = CompletableFuture.supplyAsync(
                    () -> new BufferedReader(new InputStreamReader(gateway.out(), ISO_8859_1))
                            .lines()
                            .filter(line -> new JsonObject(line).containsKey("status"))
                            .count());
            Await.until("the log takes lines again", () -> {
                long lost = gateway.scrape().sum(LOST);
                gateway.statusOf("/once?" + padding, "spent");
                return gateway.scrape().sum(LOST) == lost;
            });
            GatewayProcess.Scrape last = gateway.scrape();
            gateway.signal("TERM");
            assertThat(read.get() + last.sum(LOST)).isEqualTo(last.sum("rl_gateway_requests_total"));
            assertThat(gateway.exit()).isZero();
        }
    }

    @Test
    void itExitsWhenTheHeapRunsOut() throws Exception {
        try (var gateway =
                new GatewayProcess(folder, PORTS + "locations = [{ respond {} }]", "-Xmx24m -XX:TieredStopAtLevel=1")) {
            gateway.write(PORTS + "locations = [{ respond.body = \"" + "x".repeat(15 << 20) + "\" }]");
            gateway.signal("HUP");

            assertThat(gateway.exit()).isEqualTo(3);
            assertThat(gateway.diagnostics()).contains("OutOfMemoryError");
        }
    }

    @Test
    void itExitsWhenDirectMemoryRunsOut() throws Exception {
        List<Wire> wires = new ArrayList<>();
        try (var endless = new RawBackend((line, headers, wire) -> {
                    wire.send("HTTP/1.1 200 OK\r\n\r\n");
                    while (true) {
                        wire.send("x".repeat(1 << 16));
                    }
                });
                var gateway = new GatewayProcess(
                        folder,
                        PORTS + "locations = [{ upstream = \"" + endless.url() + "\" }]",
                        SMALL + " -XX:MaxDirectMemorySize=4m")) {
            // Each client that does not read leaves some of its response in the gateway's buffers.
            Await.until("it has exited", () -> {
                try {
                    Wire wire = gateway.connect();
                    wires.add(wire);
                    wire.request("GET", "/").head();
                } catch (IOException cut) {
                    // It is on its way out.
                }
                return !gateway.alive();
            });
            assertThat(gateway.exit()).isEqualTo(3);
            assertThat(gateway.diagnostics()).contains("OutOfMemoryError", "direct");
        } finally {
            for (Wire wire : wires) {
                wire.close();
            }
        }
    }

    private static String each(String format, String between) {
        return IntStream.range(0, BUCKETS).mapToObj(format::formatted).collect(Collectors.joining(between));
    }

    /** Every request must get 200. */
    private static void flood(GatewayProcess gateway, int requests, IntFunction<String> target, IntFunction<String> key)
            throws IOException {
        int batch = 20;
        for (int half = 0; half < 2; half++) {
            // Each connection goes to the next worker.
            try (Wire wire = gateway.connect()) {
                int end = (half + 1) * requests / 2;
                for (int first = half * requests / 2; first < end; first += batch) {
                    int size = Math.min(batch, end - first);
                    for (int request = first; request < first + size; request++) {
                        wire.request("GET", target.apply(request), "Key: " + key.apply(request));
                    }
                    for (int left = size; left > 0; left--) {
                        assertThat(wire.response().status()).isEqualTo(200);
                    }
                }
            } catch (IOException failure) {
                throw new IOException(gateway.diagnostics(), failure);
            }
        }
    }
}
