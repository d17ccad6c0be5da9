package rlgateway.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonArray;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rlgateway.testing.AdminClient;
import rlgateway.testing.Await;
import rlgateway.testing.Backend;
import rlgateway.testing.Tool;
import rlgateway.testing.Wire;

/** Runs the Dockerfile's own steps, those after Maven's, with a folder in place of the image's root. */
class ImageIT {
    @TempDir
    Path root;

    private final Map<String, String> environment = new HashMap<>();
    private final List<String> startCommand = new ArrayList<>();

    @Test
    void theImagesStepsGiveAGatewayThatServesAndDrains() throws Exception {
        build();
        assertThat(DockerFiles.text("Dockerfile")).containsPattern("\nUSER [1-9]");
        assertThat(root.resolve("opt/rl-gateway/cache")).isDirectoryContaining("glob:**.jsa");
        String needed = Tool.run(
                "jdeps",
                "--print-module-deps",
                "--ignore-missing-deps",
                "--no-recursive",
                "--multi-release",
                "17",
                root.resolve("opt/rl-gateway/lib/rl-gateway.jar").toString());
        assertThat(Tool.run(environment.get("JAVA_HOME") + "/bin/java", "--list-modules"))
                .contains(needed.strip().split(","));

        int port = Await.freePort();
        AdminClient admin = new AdminClient(Await.freePort());
        Path output = root.resolve("output");
        try (Backend backend = new Backend(Backend::echo)) {
            Files.writeString(
                    Files.createDirectories(root.resolve("etc/rl-gateway")).resolve("gateway.conf"),
                    """
                    listen = "127.0.0.1:%d"
                    admin.listen = "127.0.0.1:%d"
                    resolver.servers = ["127.0.0.1:%d"]
                    buckets.ip { key = "$remote_addr", rate = "1/h" }
                    locations = [ { upstream = "http://localhost:%d", buckets = [ip] } ]
                    """.formatted(port, admin.port(), Await.freePort(), backend.port()));
            ProcessBuilder start =
                    new ProcessBuilder(startCommand).redirectErrorStream(true).redirectOutput(output.toFile());
            start.environment().putAll(environment);
            // What a container's limits would tell the JVM.
            start.environment().put("JAVA_OPTS", "-XX:MaxRAM=512m -XX:ActiveProcessorCount=3");
            Process gateway = start.start();
            try {
                Await.until(
                        "it has started",
                        () -> !gateway.isAlive() || Files.readString(output).contains(" started "));
                assertThat(output).content().contains("workers=3");
                try (Wire client = Wire.connect(port, "127.0.0.1")) {
                    assertThat(client.request("GET", "/").response().status()).isEqualTo(200);
                    assertThat(client.request("GET", "/").response().status()).isEqualTo(429);
                }
                assertThat(admin.get("/").status()).isEqualTo(200);
                assertThat(admin.metrics())
                        .containsKey("process_cpu_usage")
                        .hasEntrySatisfying(
                                "jvm_gc_max_data_size_bytes",
                                heap -> assertThat(heap).isEqualTo(256.0 * 1024 * 1024));

                gateway.destroy();
                assertThat(gateway.waitFor(60, TimeUnit.SECONDS)).isTrue();
                assertThat(gateway.exitValue()).isZero();
                assertThat(output).content().doesNotContainIgnoringCase("warn").doesNotContain("ERROR");
            } finally {
                gateway.destroyForcibly();
            }
        }
    }

    private void build() throws Exception {
        for (String line : DockerFiles.text("Dockerfile").lines().toList()) {
            String rest = line.substring(line.indexOf(' ') + 1)
                    .replace("/opt/", root + "/opt/")
                    .replace("/etc/", root + "/etc/");
            if (line.startsWith("ENV ")) {
                environment.put(rest.substring(0, rest.indexOf('=')), rest.substring(rest.indexOf('=') + 1));
            } else if (line.startsWith("RUN ") && !line.contains(" mvn ")) {
                ProcessBuilder step = new ProcessBuilder("sh", "-c", rest)
                        .directory(Path.of("..").toFile());
                step.environment().putAll(environment);
                Tool.run(step);
            } else if (line.startsWith("ENTRYPOINT ") || line.startsWith("CMD ")) {
                new JsonArray(rest).forEach(word -> startCommand.add((String) word));
            }
        }
    }
}
