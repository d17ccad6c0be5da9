package rlgateway.observe;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import rlgateway.rules.Action;
import rlgateway.rules.Location;
import rlgateway.rules.Outcome;
import rlgateway.rules.Request;

/** One worker's counts. Only that worker writes them, and readers take no lock. */
final class WorkerMetrics implements RequestObserver {
    /** What is counted by name, and how many counters a name has. No name comes from a client. */
    enum Family {
        /** By location, then outcome. */
        REQUESTS(Outcome.values().length),
        DENIALS(1),
        SHADOW_DENIALS(1),
        ENGINE_ERRORS(1),
        /** By upstream. */
        UPSTREAM_TIME(Histogram.SIZE);

        final int size;

        Family(int size) {
            this.size = size;
        }
    }

    static final int STATUS_CLASSES = 6;

    private final Map<Family, Map<String, Counts>> families = new EnumMap<>(Family.class);

    final Counts admissionTime = new Counts(Histogram.SIZE);
    /** By the status's first digit. */
    final Counts responses = new Counts(STATUS_CLASSES);

    final AtomicLong lastVerdictEpochMillis = new AtomicLong();
    final DeniedKeys deniedKeys;

    WorkerMetrics(DeniedKeys deniedKeys) {
        this.deniedKeys = deniedKeys;
        for (Family family : Family.values()) {
            families.put(family, new ConcurrentHashMap<>());
        }
    }

    Map<String, Counts> of(Family family) {
        return Objects.requireNonNull(families.get(family));
    }

    @Override
    @SuppressWarnings("EnumOrdinal") // The index never leaves this process.
    public void finished(RequestRecord record) {
        Location location = record.request == null ? null : record.request.location();
        counts(Family.REQUESTS, location == null ? Metrics.NO_LOCATION : location.name())
                .add(record.outcome.ordinal(), 1);
        responses.add(Math.min(record.status / 100, STATUS_CLASSES - 1), 1);
        if (record.verdict != null) {
            lastVerdictEpochMillis.setOpaque(record.endEpochMillis);
        }
        if (record.engineError != null) {
            counts(Family.ENGINE_ERRORS, record.engineError).add(0, 1);
        }
        if (record.admissionNanos >= 0) {
            Histogram.record(admissionTime, record.admissionNanos);
        }
        if (record.upstreamNanos >= 0 && location != null && location.action() instanceof Action.Forward forward) {
            Histogram.record(counts(Family.UPSTREAM_TIME, forward.upstream().name()), record.upstreamNanos);
        }
        countDenials(Family.DENIALS, record.deniedBy, record.request, record.endEpochMillis);
        countDenials(Family.SHADOW_DENIALS, record.shadowDeniedBy, record.request, record.endEpochMillis);
    }

    private void countDenials(Family family, List<String> rules, @Nullable Request request, long epochMillis) {
        for (int at = 0; at < rules.size(); at++) {
            counts(family, rules.get(at)).add(0, 1);
            if (request != null) {
                deniedKeys.count(rules.get(at), family == Family.SHADOW_DENIALS, request, epochMillis);
            }
        }
    }

    private Counts counts(Family family, String name) {
        Map<String, Counts> byName = of(family);
        Counts counts = byName.get(name);
        if (counts == null) {
            counts = new Counts(family.size);
            byName.put(name, counts);
        }
        return counts;
    }
}
