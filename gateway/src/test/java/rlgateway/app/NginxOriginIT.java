package rlgateway.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rlgateway.testing.Await;
import rlgateway.testing.GatewayProcess;
import rlgateway.testing.Tool;

/** The packaged gateway before a real nginx, driven by curl and wrk. */
class NginxOriginIT {
    private static final int LIMIT = 200;

    @TempDir
    private Path folder;

    @Test
    void aLimitAdmitsExactlyItsNumberAndEachRequestHasOneTrueLine() throws Exception {
        int origin = Await.freePort();
        Process nginx = startNginx(origin);
        long answered = 0;
        try (GatewayProcess gateway =
                new GatewayProcess(folder, """
                listen = "127.0.0.1:0"
                workers = 4
                access-log { path = "access.log", format = json }
                buckets.per-ip { key = "$remote_addr", rate = "%d/h" }
                locations = [ { path = "/", upstream = "http://127.0.0.1:%d", buckets = [per-ip] } ]
                """.formatted(LIMIT, origin), "-Xmx128m -XX:TieredStopAtLevel=1")) {
            String url = "http://127.0.0.1:" + gateway.port(0) + "/";
            assertThat(Tool.run("curl", "-si", "--noproxy", "*", url))
                    .contains("200 OK", "\"per-ip\";a=" + (LIMIT - 1), "from nginx");
            for (int run = 0; run < 20 && answered < 5 * LIMIT; run++) {
                Matcher requests = Pattern.compile("(\\d+) requests in")
                        .matcher(Tool.run("wrk", "-t2", "-c32", "-d2s", "--timeout=20s", url));
                assertThat(requests.find()).isTrue();
                answered += Long.parseLong(requests.group(1));
            }
            assertThat(Tool.run("curl", "-si", "--noproxy", "*", url)).contains("429 Too Many Requests");
            gateway.signal("TERM");
            assertThat(gateway.exit()).isZero();
        } finally {
            nginx.destroy();
            nginx.waitFor();
        }

        List<JsonObject> log = Files.readAllLines(folder.resolve("access.log")).stream()
                .map(JsonObject::new)
                .toList();
        List<String> reachedOrigin = Files.readAllLines(folder.resolve("origin.log"));
        assertThat(reachedOrigin).hasSize(LIMIT);
        assertThat(log.stream()
                        .filter(line -> line.getString("verdict").equals("allow"))
                        .map(line -> line.getString("request_id")))
                .containsExactlyInAnyOrderElementsOf(reachedOrigin);
        assertThat(log)
                .filteredOn(line -> line.getString("verdict").equals("deny"))
                .allMatch(line -> line.getInteger("status") == 429);
        assertThat(log.stream()
                        .map(line -> line.getString("request_id"))
                        .distinct()
                        .count())
                .isEqualTo(log.size());
        // wrk does not count the requests that are under way when it stops.
        assertThat((long) log.size()).isBetween(answered + 2, answered + 2 + 20 * 32);
        assertThat(log.stream().map(line -> line.getInteger("worker")).distinct())
                .hasSize(4);
    }

    private Process startNginx(int port) throws IOException {
        String temporaryPaths = Stream.of("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
                .map("%s_temp_path temp;"::formatted)
                .collect(Collectors.joining(" "));
        Files.writeString(folder.resolve("nginx.conf"), """
                daemon off; master_process off; pid nginx.pid; events {}
                http {
                  %s
                  log_format ids '$http_x_request_id';
                  access_log origin.log ids;
                  server { listen 127.0.0.1:%d; return 200 'from nginx'; }
                }
                """.formatted(temporaryPaths, port));
        Process nginx = new ProcessBuilder("nginx", "-p", folder + "/", "-e", "error.log", "-c", "nginx.conf").start();
        Await.until("nginx listens", () -> Files.exists(folder.resolve("nginx.pid")));
        return nginx;
    }
}
