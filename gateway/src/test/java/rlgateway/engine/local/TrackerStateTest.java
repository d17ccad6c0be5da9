package rlgateway.engine.local;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import rlgateway.engine.Measurement;
import rlgateway.rules.Scope;
import rlgateway.rules.Tracker;

class TrackerStateTest {
    private record Sample(long time, long latency) {}

    private record Waiting(long since, Measurement measurement) {}

    private long millis;

    @Property(tries = 150, seed = "1")
    void agreesWithPlainLists(@ForAll long seed) {
        Random random = new Random(seed);
        int most = 1 + random.nextInt(40);
        int least = 1 + random.nextInt(most);
        Tracker tracker = new Tracker(
                "t", Duration.ofMillis(500), most, least, 32, Tracker.Measure.HEAD, false, Scope.ENGINE, "t");
        TrackerState state = new TrackerState(() -> millis * 1_000_000);
        List<Sample> newestFirst = new ArrayList<>();
        List<Waiting> waiting = new ArrayList<>();
        for (int step = 0; step < 400; step++) {
            millis += random.nextInt(12);
            if (waiting.isEmpty() || random.nextInt(100) < 53) {
                int waited = random.nextBoolean() ? 0 : random.nextInt(100);
                Measurement measurement = state.measure(tracker);
                measurement.waiting(waited * 1_000_000L);
                waiting.add(new Waiting(millis - waited, measurement));
            } else {
                newestFirst.add(0, new Sample(millis, 1 + random.nextInt(300)));
                waiting.remove(random.nextInt(waiting.size()))
                        .measurement()
                        .report(newestFirst.get(0).latency());
            }

            long threshold = 1L + random.nextInt(300);
            long overdue = waiting.stream()
                    .filter(it -> millis - it.since() >= threshold)
                    .limit(most)
                    .count();
            List<Long> counted = newestFirst.stream()
                    .limit(most - overdue)
                    .filter(it -> millis < it.time() + 500)
                    .map(Sample::latency)
                    .toList();
            assertThat(state.latency(tracker, threshold, millis * 1000))
                    .isEqualTo(
                            counted.size() + overdue < least
                                    ? 0
                                    : counted.stream().min(Long::compare).orElse(threshold));
        }
    }
}
