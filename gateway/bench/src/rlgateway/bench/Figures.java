package rlgateway.bench;

import java.io.IOException;
import java.nio.file.Files;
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
        List<Double> seconds = new ArrayList<>();
        for (int round = 0; round < session.options.rounds; round++) {
            long began = System.nanoTime();
            lab.run(lab.bothCpus(), List.of(Lab.LAUNCHER.toString(), "check", file));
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
