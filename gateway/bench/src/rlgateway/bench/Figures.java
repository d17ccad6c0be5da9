package rlgateway.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** The readings that are not CPU time per request. */
final class Figures {
    private Figures() {}

    static String start(Session session) throws IOException, InterruptedException {
        Lab lab = session.lab;
        List<Double> seconds = new ArrayList<>();
        for (int round = 0; round < session.options.rounds; round++) {
            var launch = new Gateways.Launch(lab, lab.folder("start"), session.origin).on(lab.bothCpus());
            String settings = Gateways.manyLocations(0);
            long began = System.nanoTime();
            Running gateway = launch.start(settings);
            int status = Probe.status(gateway.port(), Rows.ITEMS);
            seconds.add((System.nanoTime() - began) / 1e9);
            Lab.stop(gateway.processes().get(0));
            if (status != 200) {
                throw new IOException("the first response was " + status);
            }
        }
        return "%.2f s".formatted(Report.median(seconds));
    }

    static String check(Session session) throws IOException, InterruptedException {
        Lab lab = session.lab;
        String file = new Gateways.Launch(lab, lab.folder("check"), session.origin)
                .write(Gateways.manyLocations(9_999))
                .toString();
        return timed(session, () -> lab.run(lab.bothCpus(), List.of(Lab.LAUNCHER.toString(), "check", file)));
    }

    /** From the signal until the new configuration serves. */
    static String reload(Session session) throws IOException, InterruptedException {
        Lab lab = session.lab;
        Running gateway = new Gateways.Launch(lab, lab.folder("reload"), session.origin)
                .on(lab.bothCpus())
                .start(Gateways.manyLocations(9_999));
        Process process = gateway.processes().get(0);
        Path output = gateway.dir().resolve("output");
        Lab.await(process, output, () -> Files.readString(output).contains("started"));
        String seconds = timed(session, () -> {
            int before = Files.readString(output).length();
            lab.run(lab.loadCpu, List.of("sh", "-c", "kill -HUP " + process.pid()));
            Lab.await(process, output, () -> Files.readString(output).indexOf("reloaded", before) >= 0);
        });
        Lab.stop(process);
        return seconds;
    }

    static String replay(Session session) throws IOException, InterruptedException {
        Lab lab = session.lab;
        Path dir = lab.folder("replay");
        Inputs.writeLog(dir, 3_000_000);
        Path file = new Gateways.Launch(lab, dir, session.origin).write("""
                buckets.per-ip { key = "$remote_addr", rate = "100/min" }
                locations = [ { path = "/", buckets = [per-ip] } ]
                """);
        List<String> command = List.of(Lab.LAUNCHER.toString(), "replay", file.toString(), dir + "/" + Inputs.LOG);
        return timed(session, () -> lab.run(lab.bothCpus(), command));
    }

    /** The load mode of {@code probe} on one CPU, against the responder on the other. */
    static String probe(Session session) throws IOException, InterruptedException {
        Lab lab = session.lab;
        Path dir = lab.folder("probe");
        Path file = new Gateways.Launch(lab, dir, session.origin).write(Gateways.withResponder(lab, dir));
        String report = lab.run(
                lab.measuredCpu,
                List.of(Lab.LAUNCHER.toString(), "probe", file.toString(), "--clients=64", "--duration=30s"));
        return Lab.find("(\\d+ verdicts/s)", report) + ", " + Lab.find("(p99 [^,]+)", report);
    }

    private interface Task {
        void run() throws IOException, InterruptedException;
    }

    private static String timed(Session session, Task task) throws IOException, InterruptedException {
        List<Double> seconds = new ArrayList<>();
        for (int round = 0; round < session.options.rounds; round++) {
            long began = System.nanoTime();
            task.run();
            seconds.add((System.nanoTime() - began) / 1e9);
        }
        return "%.2f s".formatted(Report.median(seconds));
    }

    static Row.Reading peak(Work work) {
        return session -> "%.0f MiB".formatted(session.meter(work).system.peakResidentMebibytes());
    }

    /** The longest that the JVM stopped its threads for any reason, from launch through filling to the last round. */
    static Row.Reading pause(Work work) {
        return session -> {
            String log = Files.readString(session.meter(work).system.dir().resolve(Gateways.PAUSE_LOG));
            long nanos = Pattern.compile("Total: (\\d+) ns")
                    .matcher(log)
                    .results()
                    .mapToLong(pause -> Long.parseLong(pause.group(1)))
                    .max()
                    .orElseThrow(() -> new IOException("the JVM logged no pause"));
            return "%.1f ms".formatted(nanos / 1e6);
        };
    }
}
