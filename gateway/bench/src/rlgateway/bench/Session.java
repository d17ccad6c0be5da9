package rlgateway.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Starts, warms and measures a set of works in interleaved rounds. One that fails is dropped, and the rest go on. */
final class Session {
    final Lab lab;
    final Options options;
    final int origin;
    final List<String> notes = new ArrayList<>();

    private final Map<Subject, Running> systems = new HashMap<>();
    private final Map<Work, Meter> meters = new HashMap<>();
    private final Map<Work, IOException> failures = new HashMap<>();

    private interface Step {
        void take(Work work) throws IOException, InterruptedException;
    }

    Session(Lab lab, Options options) throws IOException, InterruptedException {
        this.lab = lab;
        this.options = options;
        this.origin = Peers.startOrigin(lab);
    }

    void measure(List<Work> works) throws InterruptedException {
        forEach(works, work -> {
            System.err.println("warming " + work);
            var meter = new Meter(lab, start(work.subject()), work.load());
            meters.put(work, meter);
            if (!meter.warm(options.seconds, options.warmSeconds)) {
                notes.add(work + (meter.usedEveryKey() ? " was still compiling" : " had keys left to use")
                        + " after --warm " + options.warmSeconds);
            }
        });
        List<Work> order = new ArrayList<>(works);
        for (int round = 1; round <= options.rounds && !works.isEmpty(); round++) {
            System.err.println("round " + round + " of " + options.rounds);
            forEach(order, work -> meters.get(work).measure(options.seconds));
            // So that a drift of the machine favours nobody.
            Collections.reverse(order);
        }
    }

    /** @throws IOException why the work failed */
    Meter meter(Work work) throws IOException {
        if (failures.containsKey(work)) {
            throw new IOException(work + ": " + failures.get(work).getMessage());
        }
        return meters.get(work);
    }

    private Running start(Subject subject) throws IOException, InterruptedException {
        if (!systems.containsKey(subject)) {
            String folder = subject.name().replaceAll("\\W+", "-");
            systems.put(subject, subject.starter().start(lab, lab.folder(folder), origin));
        }
        return systems.get(subject);
    }

    private void forEach(List<Work> works, Step step) throws InterruptedException {
        for (Work work : works) {
            try {
                if (!failures.containsKey(work)) {
                    step.take(work);
                }
            } catch (IOException failure) {
                System.err.println("failed: " + work + ": " + failure.getMessage());
                if (systems.containsKey(work.subject())) {
                    systems.get(work.subject()).lastWords().forEach(System.err::println);
                }
                failures.put(work, failure);
            }
        }
    }
}
