package rlgateway.app.admin;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rlgateway.engine.EngineError;
import rlgateway.observe.Metrics;
import rlgateway.rules.Bucket;
import rlgateway.rules.Guard;
import rlgateway.rules.Location;
import rlgateway.rules.Outcome;
import rlgateway.rules.Protection;
import rlgateway.rules.Scope;
import rlgateway.rules.settings.Configuration;
import rlgateway.rules.settings.EngineSettings;

/** The figures that both {@code /metrics} and {@code /status} give, for the configuration now serving. */
final class Readings {
    static final String VERSION =
            Objects.requireNonNullElse(Readings.class.getPackage().getImplementationVersion(), "unknown");

    record RuleDenials(String rule, boolean shadow, long count) {}

    /**
     * @param latencyMillis null if a remote engine has given none within the tracker's ttl
     * @param thresholdMillis the lowest that a request can get; null if the guard is always off
     */
    record GuardReading(
            Guard guard,
            boolean shadow,
            @Nullable Long latencyMillis,
            @Nullable Long thresholdMillis) {}

    final Instant started = Instant.now();
    private final Administered gateway;
    private final Instruments instruments;
    private final Warmer warmer;

    Readings(Administered gateway, Instruments instruments, Warmer warmer) {
        this.gateway = gateway;
        this.instruments = instruments;
        this.warmer = warmer;
    }

    static boolean hasRemoteEngine(Configuration configuration) {
        return !(configuration.engine().store() instanceof EngineSettings.Local);
    }

    /** The names of a location's buckets and guards that are in shadow, or of those that are not. */
    static Stream<String> rules(Protection protection, boolean shadow) {
        return Stream.concat(
                protection.buckets().stream()
                        .filter(bucket -> bucket.shadow() == shadow)
                        .map(Bucket::name),
                protection.guards().stream()
                        .filter(guard -> guard.shadow() == shadow)
                        .map(Guard::name));
    }

    private Set<String> rulesInUse(boolean shadow) {
        Set<String> names = new TreeSet<>();
        for (Location location : gateway.configuration().locations().inOrder()) {
            rules(location.protection(), shadow).forEach(names::add);
        }
        return names;
    }

    /** By location, in the order of the file, and then for requests that matched none. */
    Map<String, Map<Outcome, Long>> requests() {
        Stream<String> names =
                gateway.configuration().locations().inOrder().stream().map(Location::name);
        return instruments
                .metrics()
                .requests(Stream.concat(names, Stream.of(Metrics.NO_LOCATION)).toList());
    }

    /** A rule that has moved out of shadow, or into it, keeps what it counted before, so that the two can be compared. */
    List<RuleDenials> denials() {
        Set<String> all = rulesInUse(false);
        all.addAll(rulesInUse(true));
        List<RuleDenials> denials = new ArrayList<>();
        for (boolean shadow : List.of(false, true)) {
            Set<String> current = rulesInUse(shadow);
            instruments.metrics().denials(all, shadow).forEach((rule, count) -> {
                if (count > 0 || current.contains(rule)) {
                    denials.add(new RuleDenials(rule, shadow, count));
                }
            });
        }
        return denials;
    }

    Map<String, Long> engineErrors() {
        return instruments
                .metrics()
                .engineErrors(
                        Stream.of(EngineError.values()).map(EngineError::label).toList());
    }

    /** The slots held in this process, for each bucket whose slots may be. */
    Map<String, Long> slots() {
        Map<String, Long> slots = new LinkedHashMap<>();
        for (Bucket bucket : gateway.configuration().buckets().values()) {
            if (bucket.inFlight().values().anyMatch(Optional::isPresent)) {
                slots.put(bucket.name(), instruments.local().slotsHeld(bucket.name()));
            }
        }
        return slots;
    }

    List<GuardReading> guards() {
        Configuration configuration = gateway.configuration();
        Set<String> enforced = rulesInUse(false);
        List<GuardReading> readings = new ArrayList<>();
        for (Guard guard : configuration.guards().values()) {
            Long threshold = guard.threshold()
                    .values()
                    .flatMap(Optional::stream)
                    .map(Duration::toMillis)
                    .min(Comparator.naturalOrder())
                    .orElse(null);
            boolean remote = hasRemoteEngine(configuration) && guard.tracker().scope() == Scope.ENGINE;
            Long latency =
                    remote ? instruments.admission().latestLatency(guard.tracker()) : localLatency(guard, threshold);
            readings.add(new GuardReading(guard, !enforced.contains(guard.name()), latency, threshold));
        }
        readings.sort(Comparator.comparing(reading -> reading.guard().name()));
        return readings;
    }

    private Long localLatency(Guard guard, @Nullable Long threshold) {
        long sampled = instruments.local().read(guard.tracker()).latencyMillis();
        // Overdue requests close a guard before any of them has become a sample.
        boolean closed = threshold != null && !instruments.local().guardOpen(guard.tracker(), threshold);
        return threshold != null && closed ? Math.max(sampled, threshold) : sampled;
    }

    /** 0 if the worker has had none. */
    long lastVerdictEpochMillis(int worker) {
        return Math.max(instruments.metrics().lastVerdictEpochMillis(worker), warmer.lastVerdictEpochMillis(worker));
    }
}
