package rlgateway.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import rlgateway.app.Gateway;
import rlgateway.config.ConfigLoader;
import rlgateway.config.InvalidConfiguration;

/** A whole gateway in this JVM, on a free loopback port, with its output at hand. */
public final class RunningGateway implements AutoCloseable {
    /** Each is added to a configuration that has no line which starts with its name. */
    private static final Map<String, String> DEFAULTS =
            Map.of("listen", " = \"127.0.0.1:0\"", "workers", " = 2", "access-log", ".format = json");

    private final Path file;
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();
    private final Gateway gateway;

    /** Runs a file as it is. */
    public RunningGateway(Path file, Map<String, String> environment) {
        this.file = file;
        try {
            gateway = Gateway.start(() -> ConfigLoader.load(file, environment), out, err);
        } catch (InvalidConfiguration invalid) {
            throw new AssertionError(invalid.problems().toString(), invalid);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    public static RunningGateway start(String hocon) {
        return start(hocon, Map.of());
    }

    public static RunningGateway start(String hocon, Map<String, String> environment) {
        try {
            Path file =
                    Files.createTempFile(Path.of("target"), "gateway", ".conf").toAbsolutePath();
            return new RunningGateway(Files.writeString(file, withDefaults(hocon)), environment);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    public static String withDefaults(String hocon) {
        StringBuilder whole = new StringBuilder(hocon);
        DEFAULTS.forEach((name, value) -> {
            if (hocon.lines().noneMatch(line -> line.startsWith(name))) {
                whole.append('\n').append(name).append(value);
            }
        });
        return whole.toString();
    }

    public Gateway gateway() {
        return gateway;
    }

    public int port() {
        return gateway.addresses().get(0).port();
    }

    public String url(String target) {
        return "http://127.0.0.1:" + port() + target;
    }

    public Wire connect() throws IOException {
        return Wire.connect(port(), "127.0.0.1");
    }

    /** One request on a connection of its own. Headers are whole lines. */
    public Response get(String target, String... headers) {
        return getFrom("127.0.0.1", target, headers);
    }

    public Response getFrom(String address, String target, String... headers) {
        try (Wire wire = Wire.connect(port(), address)) {
            return wire.request("GET", target, headers).response();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** @param body ASCII */
    public Response send(String method, String target, String body, String... headers) {
        String[] lines = Stream.concat(Arrays.stream(headers), Stream.of("Content-Length: " + body.length()))
                .toArray(String[]::new);
        try (Wire wire = connect()) {
            return wire.request(method, target, lines).send(body).response();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Gives the errors; none if the new configuration serves. */
    public List<String> reload(String hocon) throws IOException {
        Files.writeString(file, withDefaults(hocon));
        return gateway.reload();
    }

    /** The access log's lines so far. */
    public List<String> logLines() {
        String text = out.toString(UTF_8);
        return text.substring(0, text.lastIndexOf('\n') + 1).lines().toList();
    }

    /** Waits until the JSON log has this many lines, and gives them in the order of their times. */
    public List<JsonObject> log(int lines) {
        Await.until("the log has " + lines + " lines", () -> logLines().size() >= lines);
        return logLines().stream()
                .map(JsonObject::new)
                .sorted(Comparator.comparing(line -> line.getString("time_iso8601")))
                .toList();
    }

    /** Waits for the JSON log's line about this target. */
    public JsonObject logOf(String target) {
        Supplier<Optional<JsonObject>> found = () -> log(0).stream()
                .filter(line -> target.equals(line.getString("request_uri")))
                .findFirst();
        Await.until(target + " is logged", () -> found.get().isPresent());
        return found.get().orElseThrow();
    }

    public String diagnostics() {
        return err.toString(UTF_8);
    }

    public void awaitDiagnostic(String text) {
        Await.until("the diagnostics say " + text, () -> diagnostics().contains(text));
    }

    /** Waits until no client is connected and no request is counted against an upstream. */
    public void awaitAtRest() {
        Await.until("no client is connected", () -> gateway.workers().connections() == 0);
        Await.until("nothing is held for a client", () -> gateway.workers().clientMemory() == 0);
        Await.until(
                "nothing is in flight",
                () -> gateway.deployment().upstreams().values().stream()
                        .flatMap(servers -> servers.endpoints().stream())
                        .allMatch(endpoint -> endpoint.inFlight() == 0));
    }

    /** Stops at once, and fails if the gateway met a fault of its own. */
    @Override
    public void close() {
        gateway.close();
        assertThat(diagnostics()).doesNotContain("internal_fault");
    }
}
