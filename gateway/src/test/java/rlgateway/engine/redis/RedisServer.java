package rlgateway.engine.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static rlgateway.testing.Await.until;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import rlgateway.rules.settings.Address;

/** A real server on loopback. REDIS_SERVER and REDIS_SENTINEL name other programs, such as Valkey's. */
public final class RedisServer implements AutoCloseable {
    private static final String SERVER = System.getenv().getOrDefault("REDIS_SERVER", "redis-server");
    private static final String SENTINEL = System.getenv().getOrDefault("REDIS_SENTINEL", "redis-sentinel");
    private static RedisServer shared;

    private final String program;
    private final int port = freePort();
    private final Path folder;
    private final Thread cleaner = new Thread(this::remove);
    private Process process;

    private RedisServer(String program, String... settings) {
        this.program = program;
        try {
            folder = Files.createTempDirectory("redis");
            var lines = new ArrayList<>(List.of("bind 127.0.0.1", "port " + port, "dir " + folder));
            lines.addAll(List.of(settings));
            Files.write(folder.resolve("server.conf"), lines);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Runtime.getRuntime().addShutdownHook(cleaner);
        restart();
    }

    /** @param settings lines of its configuration file */
    public static RedisServer start(String... settings) {
        return new RedisServer(
                SERVER,
                Stream.concat(Stream.of("save \"\"", "repl-diskless-sync-delay 0"), Stream.of(settings))
                        .toArray(String[]::new));
    }

    public static RedisServer sentinel(String... settings) {
        return new RedisServer(SENTINEL, settings);
    }

    /** One server for all tests that do it no harm. Each uses a prefix of its own. */
    public static synchronized RedisServer shared() {
        if (shared == null) {
            shared = start();
        }
        return shared;
    }

    public int port() {
        return port;
    }

    public Address address() {
        return new Address("127.0.0.1", port);
    }

    public String url() {
        return "redis://" + address();
    }

    /** Starts it again after {@link #kill}, on the same port and with the same files. */
    public void restart() {
        Path log = folder.resolve("log");
        try {
            process = new ProcessBuilder(program, folder.resolve("server.conf").toString())
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
            until("the server's start", () -> !process.isAlive() || listens());
            if (!process.isAlive()) {
                throw new IllegalStateException(Files.readString(log));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    /** Stops the process where it is: the kernel goes on accepting connections and bytes for it. */
    public void freeze() {
        signal("STOP");
    }

    public void thaw() {
        signal("CONT");
    }

    /** Runs a command. Bytes are characters; the reply is a String (errors start with "-"), Long, List or null. */
    public Object call(Object... command) {
        try (var socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.setSoTimeout(30_000);
            var text = new StringBuilder("*" + command.length + "\r\n");
            for (Object word : command) {
                text.append("$%d\r\n%s\r\n".formatted(word.toString().length(), word));
            }
            socket.getOutputStream().write(text.toString().getBytes(ISO_8859_1));
            return read(new BufferedInputStream(socket.getInputStream()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public List<String> keys(String pattern) {
        return ((List<?>) call("KEYS", pattern))
                .stream().map(String.class::cast).sorted().toList();
    }

    /** A field of INFO, or an empty string. */
    public String info(String field) {
        return call("INFO", "all")
                .toString()
                .lines()
                .filter(line -> line.startsWith(field + ":"))
                .map(line -> line.substring(field.length() + 1))
                .findFirst()
                .orElse("");
    }

    /** How often the server has run a script. */
    public long scriptCalls() {
        return Stream.of(info("cmdstat_eval"), info("cmdstat_evalsha"))
                .filter(stats -> !stats.isEmpty())
                .mapToLong(stats -> Long.parseLong(stats.split("[=,]", -1)[1]))
                .sum();
    }

    @Override
    public void close() {
        Runtime.getRuntime().removeShutdownHook(cleaner);
        remove();
    }

    /** Below the range that the kernel hands out, so that no connection takes it while its server is down. */
    public static int freePort() {
        while (true) {
            int port = ThreadLocalRandom.current().nextInt(20_000, 32_000);
            try (var socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (IOException taken) {
                // Another is drawn.
            }
        }
    }

    private boolean listens() {
        try {
            return call("PING") != null;
        } catch (UncheckedIOException refused) {
            return false;
        }
    }

    private void signal(String name) {
        try {
            new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                    .start()
                    .onExit()
                    .join();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void remove() {
        kill();
        try (Stream<Path> files = Files.walk(folder)) {
            files.sorted(Comparator.reverseOrder())
                    .forEach(file -> file.toFile().delete());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Object read(InputStream in) throws IOException {
        var line = new StringBuilder();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw new IOException("the reply is cut short");
            }
            line.append((char) next);
        }
        String rest = line.substring(1, line.length() - 1);
        return switch (line.charAt(0)) {
            case '+' -> rest;
            case '-' -> "-" + rest;
            case ':' -> Long.valueOf(rest);
            case '$' -> rest.equals("-1") ? null : readBulk(in, Integer.parseInt(rest));
            default -> readList(in, Integer.parseInt(rest));
        };
    }

    private static String readBulk(InputStream in, int length) throws IOException {
        return new String(in.readNBytes(length + 2), 0, length, ISO_8859_1);
    }

    private static List<Object> readList(InputStream in, int length) throws IOException {
        var list = new ArrayList<>();
        while (list.size() < length) {
            list.add(read(in));
        }
        return list;
    }
}
