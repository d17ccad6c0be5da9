package rlgateway.bench;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The scratch folder, the CPUs and every process of one run. Closing it leaves nothing behind. */
public final class Lab {
    static final Path BENCH = Path.of(System.getProperty("bench"));
    public static final Path LAUNCHER = BENCH.resolveSibling("bin/rl-gateway");

    public final Path dir = Files.createTempDirectory("rl-bench");
    /** For the load generator, the origin and the responder. */
    final String loadCpu;
    /** For whatever is measured. */
    final String measuredCpu;

    private final Path jdk;
    private final List<Process> processes = new CopyOnWriteArrayList<>();
    private final Set<Integer> ports = new HashSet<>();

    public Lab(Path jdk) throws IOException {
        this.jdk = jdk;
        // Started by root, nginx reads its files as another user.
        Files.setPosixFilePermissions(dir, PosixFilePermissions.fromString("rwxr-xr-x"));
        String allowed = find("Cpus_allowed_list:\\s*(\\S+)", Files.readString(Path.of("/proc/self/status")));
        String[] cpus = allowed.split("[-,]");
        this.loadCpu = cpus[0];
        this.measuredCpu = cpus[cpus.length - 1];
    }

    public String bothCpus() {
        return loadCpu + "," + measuredCpu;
    }

    String java() {
        return jdk.resolve("bin/java").toString();
    }

    Path folder(String name) throws IOException {
        return Files.createDirectories(dir.resolve(name));
    }

    public int freePort() throws IOException {
        while (true) {
            try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                if (ports.add(socket.getLocalPort())) {
                    return socket.getLocalPort();
                }
            }
        }
    }

    /** Starts a command on some CPUs, with all that it prints going to {@code output}. */
    Process start(String cpus, Path output, Map<String, String> environment, List<String> command) throws IOException {
        List<String> pinned = new ArrayList<>(List.of("taskset", "-c", cpus));
        pinned.addAll(command);
        var builder = new ProcessBuilder(pinned)
                .directory(output.getParent().toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile());
        builder.environment().put("JAVA_HOME", jdk.toString());
        builder.environment().put("RL_GATEWAY_CACHE", dir.resolve("cache").toString());
        builder.environment().putAll(environment);
        Process process = builder.start();
        processes.add(process);
        return process;
    }

    /** Runs a command to its end, and gives what it printed. */
    String run(String cpus, List<String> command) throws IOException, InterruptedException {
        return run(cpus, command, 120);
    }

    String run(String cpus, List<String> command, int mostSeconds) throws IOException, InterruptedException {
        Path output = dir.resolve("command.out");
        Process process = start(cpus, output, Map.of(), command);
        if (!process.waitFor(mostSeconds, TimeUnit.SECONDS)) {
            stop(process);
            throw new IOException(command.get(0) + " had not ended after " + mostSeconds + " s");
        }
        if (process.exitValue() != 0) {
            throw new IOException(command.get(0) + " failed: " + Files.readString(output));
        }
        return Files.readString(output);
    }

    /** Starts a server, and waits until it accepts connections. */
    public Process serve(String cpus, Path output, int port, Map<String, String> environment, List<String> command)
            throws IOException, InterruptedException {
        Process process = start(cpus, output, environment, command);
        awaitPort(process, output, port);
        return process;
    }

    static void awaitPort(Process process, Path output, int port) throws IOException, InterruptedException {
        await(process, output, () -> {
            new Socket(InetAddress.getLoopbackAddress(), port).close();
            return true;
        });
    }

    interface Condition {
        boolean holds() throws IOException;
    }

    static void await(Process process, Path output, Condition started) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(60);
        IOException last = null;
        while (process.isAlive() && System.nanoTime() < deadline) {
            try {
                if (started.holds()) {
                    return;
                }
            } catch (IOException notYet) {
                last = notYet;
            }
            Thread.sleep(5);
        }
        throw new IOException(output.getParent().getFileName() + " did not start: " + Files.readString(output), last);
    }

    static void stop(Process process) throws InterruptedException {
        process.destroy();
        if (!process.waitFor(10, TimeUnit.SECONDS)) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
    }

    /** The first group of the first match. */
    static String find(String regex, String text) throws IOException {
        Matcher found = Pattern.compile(regex).matcher(text);
        if (!found.find()) {
            throw new IOException("expected " + regex + " in: " + text);
        }
        return found.group(1);
    }

    public void close() {
        processes.forEach(Process::destroy);
        try {
            for (Process process : processes) {
                stop(process);
            }
            try (Stream<Path> files = Files.walk(dir)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        } catch (IOException | InterruptedException e) {
            System.err.println("could not clear " + dir + ": " + e);
        }
    }
}
