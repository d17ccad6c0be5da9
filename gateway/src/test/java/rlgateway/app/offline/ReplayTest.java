package rlgateway.app.offline;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import rlgateway.testing.RunningGateway;

class ReplayTest {
    private static final String TWO_A_MINUTE = """
            buckets.per-ip { key = "$remote_addr", rate = "2/min" }
            locations = [ { upstream = "http://127.0.0.1:1", buckets = per-ip } ]
            """;

    @TempDir
    Path folder;

    private static String line(String client, int second, String target, int status) {
        return "%s - - [10/Oct/2026:%02d:%02d:%02d +0200] \"GET %s HTTP/1.1\" %d 5 \"-\" \"curl \\x22a\\x22\"\n"
                .formatted(client, second / 3600, second / 60 % 60, second % 60, target, status);
    }

    private static String line(String client, int second) {
        return line(client, second, "/", 200);
    }

    private Path rules(String hocon) throws IOException {
        return Files.writeString(folder.resolve("g.conf"), hocon);
    }

    private JsonObject replay(String hocon, String log) throws IOException {
        return Run.of("replay", rules(hocon), Files.writeString(folder.resolve("log"), log), "--json")
                .json();
    }

    private static List<Long> totals(JsonObject report) {
        return Stream.of("requests", "allowed", "denied", "skipped")
                .map(report::getLong)
                .toList();
    }

    @Test
    void reportsWhoIsDeniedByWhatAndThePeaksBeyondTheLimit() throws IOException {
        String log =
                line("192.0.2.1", 0).repeat(5) + line("192.0.2.2", 1) + line("192.0.2.3", 1) + line("192.0.2.1", 61)
                        + "192.0.2.9 - - [10/Oct/2026:00:00:00 +0200] \"\\x16\\x03\\x01\" 400 0 \"-\" \"-\"\n"
                        + "x".repeat(3 << 20) + "\n{\"cut\": ";

        JsonObject report = replay(TWO_A_MINUTE, log.replace("\n", "\r\n"));

        assertThat(totals(report)).containsExactly(8L, 5L, 3L, 3L);
        assertThat(report.getJsonArray("by_client").getJsonObject(0).getMap())
                .containsAllEntriesOf(Map.of("client", "192.0.2.1", "denied", 3));
        assertThat(report.getJsonArray("over_time").getJsonObject(0).getMap())
                .containsAllEntriesOf(Map.of("start", "2026-10-09T22:00:00Z", "denied", 3));
        assertThat(report.getJsonArray("buckets").getJsonObject(0).getMap())
                .containsAllEntriesOf(Map.of("keys", 3, "median", 1, "p99", 5, "max", 5, "heaviest_key", "192.0.2.1"));
        assertThat(Run.of("replay", folder.resolve("g.conf"), folder.resolve("log"))
                        .out())
                .containsSubsequence("8 requests", "37.50%", "Denials by rule", "per-ip", "Peak use");
    }

    @Test
    void neitherTheOrderOfTheLinesNorTheirEndsMakeADifference() throws IOException {
        Random random = new Random(5);
        List<String> lines = IntStream.range(0, 2000)
                .mapToObj(at -> line("192.0.2." + random.nextInt(40), at / 2))
                .collect(Collectors.toCollection(ArrayList::new));
        JsonObject inOrder = replay(TWO_A_MINUTE, String.join("", lines));
        Collections.shuffle(lines, random);

        assertThat(inOrder.getLong("denied")).isPositive();
        for (String lineEnd : List.of("\r", "\r\n")) {
            assertThat(replay(TWO_A_MINUTE, String.join("", lines).replace("\n", lineEnd)))
                    .isEqualTo(inOrder);
        }
        assertThat(replay(TWO_A_MINUTE, String.join("", lines))).isEqualTo(inOrder);
    }

    @Test
    void anOlderLogAfterANewerOneKeepsItsOwnPaceAndManyKeysAreSampled() throws IOException {
        String newer = IntStream.range(0, 120_000)
                .mapToObj(at -> "10." + (at >> 16) + "." + (at >> 8 & 255) + "." + (at & 255)
                        + " - - [11/Oct/2026:00:00:00 +0000] \"GET / HTTP/1.1\" 200 5\n")
                .collect(Collectors.joining());
        String older = IntStream.range(0, 1200)
                .mapToObj(at -> line("192.0.2.1", at * 60))
                .collect(Collectors.joining());

        JsonObject report = replay(TWO_A_MINUTE, newer + older);

        assertThat(totals(report)).containsExactly(121_200L, 121_200L, 0L, 0L);
        assertThat(report.getJsonArray("buckets").getJsonObject(0).getLong("keys"))
                .isBetween(115_000L, 125_000L);
    }

    @Test
    void readsEveryMemberOfAGzipFileAndTellsWhenItIsCut() throws IOException {
        ByteArrayOutputStream members = new ByteArrayOutputStream();
        for (int member = 0; member < 2; member++) {
            try (OutputStream out = new GZIPOutputStream(members)) {
                out.write(line("192.0.2.1", 0).repeat(2).getBytes(UTF_8));
            }
        }
        Path whole = Files.write(folder.resolve("whole"), members.toByteArray());
        Path cut = Files.write(folder.resolve("cut"), Arrays.copyOf(members.toByteArray(), members.size() - 20));

        assertThat(totals(Run.of("replay", rules(TWO_A_MINUTE), whole, "--json").json()))
                .containsExactly(4L, 2L, 2L, 0L);
        Run broken = Run.of("replay", rules(TWO_A_MINUTE), cut);
        assertThat(broken.status()).isEqualTo(1);
        assertThat(broken.err()).contains("breaks off after line");
    }

    @Test
    void usesLoggedStatusesAndNamesWhatTheLogLacks() throws IOException {
        JsonObject report = replay(
                """
                buckets {
                  logins { key = "$arg_user", rate = "1/min", count-status = 401 }
                  keys { key = "$http_x_api_key", rate = "99/min" }
                  slots { key = "$http_user_agent", in-flight = 1 }
                }
                locations = [ { upstream = "http://127.0.0.1:1", buckets = [logins, keys, slots] } ]
                """,
                line("::1", 0, "/?user=SECRET", 200).repeat(3)
                        + line("::1", 1, "/?user=SECRET", 401).repeat(2));

        assertThat(totals(report)).containsExactly(5L, 4L, 1L, 0L);
        assertThat(report.getJsonArray("missing_fields").encode().replace('"', '\''))
                .isEqualTo("[{'kind':'bucket','rule':'keys','fields':['$http_x_api_key']},"
                        + "{'kind':'bucket','rule':'slots','fields':['durations']}]");
        assertThat(report.encode()).doesNotContain("SECRET");
    }

    @ParameterizedTest
    @ValueSource(strings = {"text", "json"})
    void aRunningGatewaysLogReplaysToItsOwnVerdicts(String format) throws Exception {
        Path log = folder.resolve("access.log");
        Path file = rules("""
                listen = "127.0.0.1:0", workers = 1, access-log { path = access.log, format = %s }
                buckets.q { key = "$arg_q", rate = "2/h" }
                locations = [ { respond {}, buckets = q } ]
                """.formatted(format));
        try (RunningGateway gateway = new RunningGateway(file, Map.of())) {
            for (String query : List.of("a", "a", "%61", "%22")) {
                gateway.get("/?q=" + query);
            }
        }

        assertThat(totals(Run.of("replay", file, log, "--json").json())).containsExactly(4L, 3L, 1L, 0L);
    }

    @Test
    void aFileThatIsNoLogFails() throws IOException {
        Run run = Run.of("replay", rules(TWO_A_MINUTE), folder.resolve("g.conf"));

        assertThat(run.status()).isEqualTo(1);
        assertThat(run.err()).contains("no line holds an HTTP request");
        assertThat(Run.of("replay", folder.resolve("g.conf"), folder.resolve("absent"))
                        .err())
                .contains("does not exist");
    }
}
