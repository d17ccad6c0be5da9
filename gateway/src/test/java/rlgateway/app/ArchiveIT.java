package rlgateway.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import rlgateway.testing.Await;
import rlgateway.testing.Backend;
import rlgateway.testing.Wire;

/** The release archive, unpacked outside the checkout in a path with spaces, and run through a relative link. */
class ArchiveIT {
    private static final String VERSION = System.getProperty("rlgateway.version");
    private static final String FROM_ARCHIVE = "source: shared objects file (top)";

    @TempDir
    private static Path outside;

    private static Path home;
    private static Path link;

    private record Ended(int status, String out, String err) {}

    @BeforeAll
    static void unpack() throws Exception {
        Path folder = Files.createDirectory(outside.resolve("my programs"));
        Path archive = Path.of("target/rl-gateway-" + VERSION + ".tar.gz").toAbsolutePath();
        assertThat(run(Map.of(), "tar", "-xzf", archive, "-C", folder).status()).isZero();
        home = folder.resolve("rl-gateway-" + VERSION);
        link = Files.createSymbolicLink(outside.resolve("gw"), outside.relativize(home.resolve("bin/rl-gateway")));
    }

    private static ProcessBuilder command(Map<String, String> environment, Object... words) {
        var builder = new ProcessBuilder(
                        List.of(words).stream().map(Object::toString).toList())
                .directory(outside.toFile())
                .redirectError(outside.resolve("err").toFile());
        builder.environment().keySet().removeAll(List.of("JAVA_OPTS", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
        builder.environment().putAll(Map.of("JAVA_HOME", System.getProperty("java.home"), "RL_GATEWAY_CACHE", "off"));
        builder.environment().putAll(environment);
        return builder;
    }

    private static Ended run(Map<String, String> environment, Object... words) throws Exception {
        return end(command(environment, words).start());
    }

    private static Ended end(Process process) throws IOException, InterruptedException {
        String out = new String(process.getInputStream().readAllBytes(), UTF_8);
        return new Ended(process.waitFor(), out, Files.readString(outside.resolve("err")));
    }

    @Test
    void itLimitsLogsAndDrains() throws Exception {
        int port = Await.freePort();
        List<Integer> statuses = new ArrayList<>();
        try (var backend = new Backend(Backend::echo)) {
            Process gateway = command(
                            Map.of(),
                            link,
                            "run",
                            "--to",
                            backend.url(),
                            "--rate",
                            "2/h",
                            "--listen",
                            "127.0.0.1:" + port)
                    .start();
            try {
                Await.until(
                        "it has started",
                        () -> Files.readString(outside.resolve("err")).contains("started"));
                for (int request = 0; request < 3; request++) {
                    try (Wire client = Wire.connect(port, "127.0.0.1")) {
                        statuses.add(client.request("GET", "/").response().status());
                    }
                }
            } finally {
                // Through the handle, which leaves the output open for reading.
                gateway.toHandle().destroy();
            }
            Ended ended = end(gateway);
            assertThat(statuses).containsExactly(200, 200, 429);
            assertThat(ended.status()).isZero();
            assertThat(ended.out().lines()).hasSize(3).allMatch(line -> line.contains("rl_verdict="));
            assertThat(ended.err()).doesNotContain("WARNING");
        }
    }

    @Test
    void itHoldsTheExamplesTheManualAndTheResponder() throws Exception {
        Ended checked = run(Map.of(), link, "check", home.resolve("conf/saas-api.conf"));
        assertThat(checked.status()).isZero();
        assertThat(checked.err()).isEmpty();
        assertThat(home.resolve("runbook/installing.md")).isRegularFile();
        assertThat(run(Map.of(), home.resolve("bin/rl-responder"), "--help").out())
                .contains("stand-in");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-XX:+UseParallelGC -Xmx24m", "-XX:+UseSerialGC -XX:MaxRAM=128m", "-Xms1g"})
    void theOperatorsOptionsWin(String options) throws Exception {
        Ended ended = run(Map.of("JAVA_OPTS", options), link, "--version");
        assertThat(ended.out()).startsWith("rl-gateway " + VERSION + " ").hasLineCount(1);
        assertThat(ended.err()).isEmpty();
    }

    @Test
    void aWrongJavaHomeIsNamed() throws Exception {
        Ended ended = run(Map.of("JAVA_HOME", outside.toString()), link, "--version");
        assertThat(ended.status()).isEqualTo(1);
        assertThat(ended.err()).contains("JAVA_HOME", "no bin/java");
    }

    @Test
    void bashCompletesACommand() throws Exception {
        String script = """
                source <("$0" completion)
                COMP_WORDS=(rl-gateway che) COMP_CWORD=1 COMP_LINE='rl-gateway che'
                _complete_rl-gateway
                echo "${COMPREPLY[@]}"
                """;
        assertThat(run(Map.of(), "bash", "-c", script, link).out()).isEqualTo("check\n");
    }

    @Test
    void aClassDataArchiveIsUsedOnlyWhileItIsSoundAndPrivate() throws Exception {
        Path cache = outside.resolve("class cache");
        Map<String, String> listingClasses =
                Map.of("RL_GATEWAY_CACHE", cache.toString(), "JAVA_OPTS", "-Xlog:class+load:stderr");
        Path archive = Path.of(run(listingClasses, link, "prepare").out().strip());
        assertThat(run(listingClasses, link, "--version").err()).contains(FROM_ARCHIVE);

        Files.setPosixFilePermissions(cache, PosixFilePermissions.fromString("rwxrwxrwx"));
        assertThat(run(listingClasses, link, "--version").err()).doesNotContain(FROM_ARCHIVE);

        Files.setPosixFilePermissions(cache, PosixFilePermissions.fromString("rwx------"));
        Files.delete(archive);
        Files.writeString(archive, "not an archive");
        Ended damaged = run(Map.of("RL_GATEWAY_CACHE", cache.toString()), link, "--version");
        assertThat(damaged.out()).startsWith("rl-gateway ").hasLineCount(1);
        assertThat(damaged.err()).isEmpty();
    }
}
