package rlgateway.responder;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static rlgateway.responder.Eventually.eventually;

import io.vertx.core.json.JsonObject;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rlgateway.client.RatelimitlyClient;
import rlgateway.client.Result;
import rlgateway.client.dns.ResolverSettings;
import rlgateway.client.key.ApiKey;

/** The responder's command, the client's example program and the examples in its README, run as a user would. */
class ProgramsTest extends ClientFixture {
    private static final String CLASS_PATH = System.getProperty("java.class.path");
    private static final Path CLIENT = Path.of("..", "client");

    @TempDir
    Path folder;

    @Test
    void theCommandPrintsItsKeyAndEventsAndSwitchesModes() throws Exception {
        Process process = java(
                Map.of(),
                ResponderCommand.class.getName(),
                "--tenant",
                "drill.test",
                "--mode",
                "deny",
                "--delay",
                "1ms");
        BufferedReader out = process.inputReader(UTF_8);
        var ready = new JsonObject(out.readLine());
        int dnsPort = Integer.parseInt(ready.getString("dns").replaceAll(".*:", ""));
        RatelimitlyClient client = closing(RatelimitlyClient.builder(ApiKey.parse(ready.getString("key")))
                .tenant("drill.test")
                .resolver(ResolverSettings.DEFAULTS.withServers(
                        List.of(new InetSocketAddress(InetAddress.getLoopbackAddress(), dnsPort))))
                .policy(PATIENT)
                .build());

        eventually(() -> assertThat(client.request(ONE_TOKEN).join()).isInstanceOf(Result.Denied.class));
        assertThat(next(out, "request").getString("verdict")).isEqualTo("deny");
        try (var in = process.outputWriter(UTF_8)) {
            in.write("nonsense\r\n\r\nAllow\r\n");
        }
        assertThat(next(out, "error").getString("message")).contains("guard-deny");
        assertThat(next(out, "mode").getString("mode")).isEqualTo("allow");
        assertGrants(client);
    }

    @Test
    void theCommandNeverPrintsAKeyThatItWasGiven() throws Exception {
        String key = closing(Responder.start()).keyText();
        Process process = java(Map.of("RATELIMITLY_AUTH_KEY", key), ResponderCommand.class.getName());
        assertThat(process.inputReader(UTF_8).readLine()).contains("\"ready\"").doesNotContain(key);
    }

    @Test
    void theLatencyExampleShedsOnceTheBackendIsSlow() throws Exception {
        Responder responder = closing(Responder.start());
        compile(CLIENT.resolve("examples/LatencyTrackerExample.java"));
        String port = Integer.toString(responder.servers().get(0).address().getPort());

        Process whole = java(
                Map.of(
                        "RATELIMITLY_AUTH_KEY",
                        responder.keyText(),
                        "RATELIMITLY_EXAMPLE_SERVER_HOST",
                        "127.0.0.1",
                        "RATELIMITLY_EXAMPLE_SERVER_PORT",
                        port),
                "LatencyTrackerExample");
        Process half = java(
                Map.of("RATELIMITLY_AUTH_KEY", "unread", "RATELIMITLY_EXAMPLE_SERVER_PORT", port),
                "LatencyTrackerExample");

        assertThat(new String(whole.getInputStream().readAllBytes(), UTF_8))
                .contains("ran for", "shed: the latency is");
        assertThat(List.of(whole.waitFor(), half.waitFor())).containsExactly(0, 2);
    }

    @Test
    void theReadmeExamplesCompileAndRun() throws Exception {
        String blocks = Pattern.compile("```java\\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(CLIENT.resolve("README.md")))
                .results()
                .map(block -> "{" + block.group(1).replace("System.out", "out") + "}")
                .collect(Collectors.joining());
        compile(Files.writeString(folder.resolve("Readme.java"), """
                import java.time.Duration;
                import java.util.concurrent.CompletableFuture;
                import rlgateway.client.*;
                public class Readme {
                    public static void run(RatelimitlyClient client, java.io.PrintStream out) {
                """ + blocks + "}}"));
        Responder responder = closing(Responder.start());
        var printed = new ByteArrayOutputStream();

        try (var loader = new URLClassLoader(
                        new URL[] {folder.toUri().toURL()}, getClass().getClassLoader());
                RatelimitlyClient client = clientOf(responder).build()) {
            loader.loadClass("Readme")
                    .getMethod("run", RatelimitlyClient.class, PrintStream.class)
                    .invoke(null, client, new PrintStream(printed, true, UTF_8));
        }

        assertThat(printed.toString(UTF_8).lines()).containsExactly("granted", "in stock");
        eventually(() -> assertThat(responder.samples()).hasSize(2));
    }

    private void compile(Path source) {
        String[] arguments = {"-proc:none", "-cp", CLASS_PATH, "-d", folder.toString(), source.toString()};
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments))
                .isZero();
    }

    private Process java(Map<String, String> environment, String... arguments) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        var command = new ArrayList<>(
                List.of(java, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", CLASS_PATH + ":" + folder));
        command.addAll(List.of(arguments));
        var builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD);
        builder.environment().keySet().removeIf(name -> name.startsWith("RATELIMITLY_"));
        builder.environment().putAll(environment);
        Process process = builder.start();
        closing(process::destroy);
        return process;
    }

    private static JsonObject next(BufferedReader out, String name) {
        return out.lines()
                .map(JsonObject::new)
                .filter(event -> event.getString("event").equals(name))
                .findFirst()
                .orElseThrow();
    }
}
