package rlgateway.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * A started system.
 *
 * @param tlsPort 0 if it has none
 * @param processes those whose CPU time counts, with their children; the proxy comes first
 */
record Running(Path dir, int port, int tlsPort, List<Process> processes) {
    long cpuNanos() {
        return all().mapToLong(process ->
                        process.info().totalCpuDuration().orElseThrow().toNanos())
                .sum();
    }

    /** The CPU time of a JVM's compiler threads, which tells whether it is still warming up; 0 for other programs. */
    long compilerNanos() throws IOException {
        long nanos = 0;
        try (Stream<Path> threads =
                Files.list(Path.of("/proc", Long.toString(processes.get(0).pid()), "task"))) {
            for (Path thread : threads.toList()) {
                try {
                    String stat = Files.readString(thread.resolve("stat"));
                    if (stat.contains(" Compiler")) {
                        String[] fields =
                                stat.substring(stat.lastIndexOf(')') + 2).split(" ");
                        // utime and stime, in hundredths of a second.
                        nanos += (Long.parseLong(fields[11]) + Long.parseLong(fields[12])) * 10_000_000;
                    }
                } catch (NoSuchFileException threadEnded) {
                    // Its time no longer tells anything.
                }
            }
        }
        return nanos;
    }

    double peakResidentMebibytes() throws IOException {
        long kibibytes = 0;
        for (ProcessHandle process : all().toList()) {
            String status = Files.readString(Path.of("/proc", Long.toString(process.pid()), "status"));
            kibibytes += Long.parseLong(Lab.find("VmHWM:\\s*(\\d+)", status));
        }
        return kibibytes / 1024.0;
    }

    /** The end of what it has printed. */
    List<String> lastWords() {
        try {
            List<String> lines = Files.readAllLines(dir.resolve("output"));
            return lines.subList(Math.max(0, lines.size() - 5), lines.size());
        } catch (IOException unreadable) {
            return List.of(unreadable.toString());
        }
    }

    private Stream<ProcessHandle> all() {
        return processes.stream()
                .flatMap(process -> Stream.concat(Stream.of(process.toHandle()), process.descendants()));
    }
}
