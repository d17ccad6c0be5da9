package rlgateway.app;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rlgateway.testing.Await;
import rlgateway.testing.Backend;
import rlgateway.testing.Tool;
import rlgateway.testing.Wire;

/** The commands of the README, through the launcher, as a new user types them. */
class CommandsIT {
    @TempDir
    private Path folder;

    private final List<Process> started = new ArrayList<>();

    private Process launch(String... arguments) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(Stream.concat(Stream.of("bin/rl-gateway"), Stream.of(arguments))
                        .toList())
                .redirectError(folder.resolve("err").toFile());
        builder.environment().putAll(Map.of("RL_GATEWAY_CACHE", "off", "JAVA_OPTS", "-XX:TieredStopAtLevel=1"));
        Process process = builder.start();
        started.add(process);
        return process;
    }

    private String errors() throws IOException {
        return Files.readString(folder.resolve("err"));
    }

    @AfterEach
    void stop() {
        started.forEach(Process::destroyForcibly);
    }

    @Test
    void theDemosPrintedLinesShowAnAllowADenialAndAGuardThatShedsAndRecovers() throws Exception {
        Process demo = launch("demo", "--listen", "127.0.0.1:0");
        BufferedReader out = demo.inputReader();
        List<String> lines = out.lines()
                .takeWhile(line -> !line.contains("Ctrl-C"))
                .filter(line -> line.contains("curl "))
                .toList();
        assertThat(lines).hasSize(4);

        assertThat(shell(lines.get(0))).contains("200 OK", "RateLimit: ", "Hello from the backend.");
        assertThat(shell(lines.get(1))
                        .lines()
                        .filter(line -> line.startsWith("HTTP/"))
                        .map(line -> line.substring(9, 12)))
                .containsExactly("200", "200", "200", "429");
        assertThat(shell(lines.get(2)).lines()).startsWith("200", "200", "200").contains("429");
        assertThat(shell(lines.get(3)).lines()).containsExactly("200", "200", "200");

        Tool.run("sh", "-c", "kill -TERM " + demo.pid());
        assertThat(out.lines().filter(line -> line.contains("rl_verdict=")))
                .hasSize(13)
                .anyMatch(line -> line.contains("denied_by=work-is-fast"));
        assertThat(demo.waitFor()).isZero();
    }

    private static String shell(String line) throws Exception {
        return Tool.run("sh", "-c", "export no_proxy='*'; " + line);
    }

    @Test
    void runTakesAnUpstreamAndARateInPlaceOfAFile() throws Exception {
        int port = Await.freePort();
        try (Backend backend = new Backend(Backend::echo)) {
            launch("run", "--to", backend.url(), "--rate", "2/h", "--listen", "127.0.0.1:" + port);
            Await.until("it has started", () -> errors().contains(" started "));
            try (Wire wire = Wire.connect(port, "127.0.0.1")) {
                for (int status : new int[] {200, 200, 429}) {
                    assertThat(wire.request("GET", "/").response().status()).isEqualTo(status);
                }
            }
        }
    }

    @Test
    void aPortInUseIsOneClearError() throws Exception {
        try (Backend backend = new Backend(Backend::echo)) {
            String address = "127.0.0.1:" + backend.port();
            assertThat(launch("run", "--to", "http://127.0.0.1:1", "--rate", "2/h", "--listen", address)
                            .waitFor())
                    .isEqualTo(1);
            assertThat(errors().lines())
                    .singleElement()
                    .asString()
                    .contains("cannot listen on " + address + ": address already in use");
        }
    }

    @Test
    void checkExitsWithZeroOneOrTwo() throws Exception {
        assertThat(launch("check", "../conf/minimal.conf").waitFor()).isZero();

        Path file = Files.writeString(folder.resolve("bad.conf"), """
                listne = "127.0.0.1:8080"
                workers = many
                locations = [ { path = "/", upstream = "http://127.0.0.1:3000", buckets = [unknown] } ]
                """);
        assertThat(launch("check", file.toString()).waitFor()).isEqualTo(1);
        assertThat(errors().lines()).hasSize(3).allMatch(line -> line.matches(".*bad\\.conf:[123]: .*"));

        assertThat(launch("check").waitFor()).isEqualTo(2);
    }
}
