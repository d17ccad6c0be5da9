package rlgateway.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The packaged gateway as a process of its own, started by the launcher. Its files are in one folder. */
public final class GatewayProcess implements AutoCloseable {
    private static final String LAUNCHER = System.getProperty("rlgateway.launcher", "bin/rl-gateway");
    private static final Pattern STARTED = Pattern.compile(" started listen=(\\S+)");
    private static final Pattern ADMIN = Pattern.compile(" admin_started listen=\\S+:(\\d+)");

    private final long startedAt = System.nanoTime();
    private final Path folder;
    private final Process process;
    private final Thread killer;
    private final List<Integer> ports;

    /**
     * Returns once it listens. Its standard output is a pipe that only {@link #out} reads.
     *
     * @param wrapper a command that execs the rest of its arguments, such as nohup
     */
    public GatewayProcess(Path folder, String hocon, String javaOptions, String... wrapper) throws IOException {
        this.folder = folder;
        write(hocon);
        List<String> command = new ArrayList<>(List.of(wrapper));
        command.addAll(List.of(LAUNCHER, "run", folder.resolve("gateway.conf").toString()));
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectError(Redirect.to(folder.resolve("diagnostics.log").toFile()));
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment().put("JAVA_OPTS", javaOptions);
        builder.environment().put("RL_GATEWAY_CACHE", "off");
        process = builder.start();
        killer = new Thread(process::destroyForcibly);
        Runtime.getRuntime().addShutdownHook(killer);
        Await.until(
                "the gateway starts",
                Await.DEADLINE.multipliedBy(3),
                () -> !process.isAlive() || STARTED.matcher(diagnostics()).find());
        Matcher started = STARTED.matcher(diagnostics());
        if (!started.find()) {
            throw new IOException("The gateway did not start: " + diagnostics());
        }
        ports = Pattern.compile(":(\\d+)")
                .matcher(started.group(1))
                .results()
                .map(port -> Integer.valueOf(port.group(1)))
                .toList();
    }

    /** Replaces the configuration file in one step, and does not reload it. */
    public void write(String hocon) throws IOException {
        Path next = Files.writeString(folder.resolve("gateway.next"), hocon);
        Files.move(next, folder.resolve("gateway.conf"), StandardCopyOption.ATOMIC_MOVE);
    }

    public int port(int listener) {
        return ports.get(listener);
    }

    public Wire connect() throws IOException {
        return Wire.connect(port(0), "127.0.0.1");
    }

    /** One request on a connection of its own. A failure carries the diagnostics, which say why the process ended. */
    public int statusOf(String target, String key) throws IOException {
        try (Wire wire = connect()) {
            return wire.request("GET", target, "Key: " + key).response().status();
        } catch (IOException failure) {
            throw new IOException(diagnostics(), failure);
        }
    }

    public void assertToldWithoutAFlood(String event) {
        Await.until("the diagnostics say " + event, () -> diagnostics().contains(event));
        long lines = diagnostics().lines().filter(line -> line.contains(event)).count();
        assertThat(lines)
                .isLessThanOrEqualTo(
                        51 + Duration.ofNanos(System.nanoTime() - startedAt).toSeconds());
        assertThat(diagnostics()).doesNotContain("internal_fault");
    }

    public InputStream out() {
        return process.getInputStream();
    }

    public String diagnostics() {
        try {
            return Files.readString(folder.resolve("diagnostics.log"), ISO_8859_1);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** The admin port's metrics at this moment. */
    public Scrape scrape() throws IOException {
        Matcher admin = ADMIN.matcher(diagnostics());
        if (!admin.find()) {
            throw new IOException("The gateway has no admin port");
        }
        return new Scrape(new AdminClient(Integer.parseInt(admin.group(1))).metrics());
    }

    public record Scrape(Map<String, Double> series) {
        /** The sum of the series whose names start so. */
        public long sum(String prefix) {
            return Math.round(series.entrySet().stream()
                    .filter(one -> one.getKey().startsWith(prefix))
                    .mapToDouble(Map.Entry::getValue)
                    .sum());
        }
    }

    public void signal(String name) throws IOException, InterruptedException {
        Tool.run("sh", "-c", "kill -" + name + " " + process.pid());
    }

    public String jcmd(String command) throws IOException, InterruptedException {
        return Tool.run(System.getProperty("java.home") + "/bin/jcmd", Long.toString(process.pid()), command);
    }

    public boolean alive() {
        return process.isAlive();
    }

    /** Waits for it to end, and gives its exit status. */
    public int exit() throws InterruptedException {
        if (!process.waitFor(2 * Await.DEADLINE.toSeconds(), TimeUnit.SECONDS)) {
            throw new AssertionError("The gateway did not exit: " + diagnostics());
        }
        return process.exitValue();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
        Runtime.getRuntime().removeShutdownHook(killer);
    }
}
