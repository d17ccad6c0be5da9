package rlgateway.observe;

import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;
import rlgateway.observe.WorkerMetrics.Family;
import rlgateway.rules.Outcome;

/**
 * Counts of finished requests. Each worker keeps its own, and they are summed only when read. A reader names what it
 * wants, from the configuration, and gets zeros for what has not happened yet.
 */
public final class Metrics {
    /** Stands for the location of a request that matched none. */
    public static final String NO_LOCATION = "-";

    /** Counts outlive a reload that drops their name, as it may be rolled back, until this many have gathered. */
    private static final int MAX_RETIRED_NAMES = 1024;

    private final Map<Integer, WorkerMetrics> workers = new ConcurrentSkipListMap<>();
    private final long salt = new SecureRandom().nextLong();

    /** @param key fit to be shown; see {@link KeyMask} */
    public record DeniedKey(String rule, boolean shadow, String key, long count) {}

    public RequestObserver observerOf(int worker) {
        return workers.computeIfAbsent(worker, unused -> new WorkerMetrics(new DeniedKeys(salt)));
    }

    @SuppressWarnings("EnumOrdinal") // The index never leaves this process.
    public Map<String, Map<Outcome, Long>> requests(Collection<String> locations) {
        return sum(Family.REQUESTS, locations, values -> {
            Map<Outcome, Long> byOutcome = new EnumMap<>(Outcome.class);
            for (Outcome outcome : Outcome.values()) {
                byOutcome.put(outcome, values[outcome.ordinal()]);
            }
            return byOutcome;
        });
    }

    public Map<String, Long> denials(Collection<String> rules, boolean shadow) {
        return sum(shadow ? Family.SHADOW_DENIALS : Family.DENIALS, rules, values -> values[0]);
    }

    public Map<String, Long> engineErrors(Collection<String> causes) {
        return sum(Family.ENGINE_ERRORS, causes, values -> values[0]);
    }

    public Map<String, Histogram> upstreamTime(Collection<String> upstreams) {
        return sum(Family.UPSTREAM_TIME, upstreams, Histogram::new);
    }

    public Histogram admissionTime() {
        long[] values = new long[Histogram.SIZE];
        workers.values().forEach(worker -> worker.admissionTime.addTo(values));
        return new Histogram(values);
    }

    /** By class, {@code 1xx} to {@code 5xx}. */
    public Map<String, Long> responses() {
        long[] values = new long[WorkerMetrics.STATUS_CLASSES];
        workers.values().forEach(worker -> worker.responses.addTo(values));
        Map<String, Long> byClass = new LinkedHashMap<>();
        for (int digit = 1; digit < values.length; digit++) {
            byClass.put(digit + "xx", values[digit]);
        }
        return byClass;
    }

    /** When the worker last finished a request that had a valid decision; 0 if never. */
    public long lastVerdictEpochMillis(int worker) {
        WorkerMetrics metrics = workers.get(worker);
        return metrics == null ? 0 : metrics.lastVerdictEpochMillis.getOpaque();
    }

    /** The keys denied most in this minute and the one before. A count is never too high. */
    public List<DeniedKey> mostDenied(int limit, long nowEpochMillis) {
        Map<Long, DeniedKey> merged = new HashMap<>();
        for (WorkerMetrics worker : workers.values()) {
            worker.deniedKeys.forEach(
                    nowEpochMillis,
                    (id, key) -> merged.merge(
                            id,
                            key,
                            (one, other) ->
                                    new DeniedKey(one.rule(), one.shadow(), one.key(), one.count() + other.count())));
        }
        List<DeniedKey> keys = new ArrayList<>(merged.values());
        keys.sort(Comparator.comparingLong(DeniedKey::count).reversed().thenComparing(DeniedKey::key));
        return List.copyOf(keys.subList(0, Math.min(limit, keys.size())));
    }

    private <T> Map<String, T> sum(Family family, Collection<String> names, Function<long[], T> reading) {
        Map<String, T> sums = new LinkedHashMap<>();
        for (String name : names) {
            long[] values = new long[family.size];
            for (WorkerMetrics worker : workers.values()) {
                Counts counts = worker.of(family).get(name);
                if (counts != null) {
                    counts.addTo(values);
                }
            }
            sums.put(name, reading.apply(values));
        }
        for (WorkerMetrics worker : workers.values()) {
            if (worker.of(family).size() > sums.size() + MAX_RETIRED_NAMES) {
                worker.of(family).keySet().retainAll(sums.keySet());
            }
        }
        return sums;
    }
}
