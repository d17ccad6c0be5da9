package rlgateway.app.admin;

import io.vertx.core.json.JsonObject;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import rlgateway.engine.local.Statistics;
import rlgateway.observe.Metrics;
import rlgateway.proxy.upstream.Servers;
import rlgateway.rules.Outcome;
import rlgateway.rules.Protection;
import rlgateway.rules.settings.Configuration;

/** What {@code /status} gives. For the admin port's thread. */
final class Status {
    /** Only the busiest locations come with a history, so that a thousand do not make a megabyte a second. */
    private static final int CHARTED_LOCATIONS = 20;

    private static final int DENIED_KEYS = 10;

    private final Administered gateway;
    private final Instruments instruments;
    private final Readings readings;
    private final History history = new History();
    private long sampledNanos = System.nanoTime();

    Status(Administered gateway, Instruments instruments, Readings readings) {
        this.gateway = gateway;
        this.instruments = instruments;
        this.readings = readings;
    }

    void everySecond() {
        long now = System.nanoTime();
        history.sample(readings.requests(), Math.max(1, (now - sampledNanos) / 1e9));
        sampledNanos = now;
    }

    JsonObject json() {
        Configuration configuration = gateway.configuration();
        Map<String, Map<Outcome, Long>> requests = readings.requests();
        Instant now = Instant.now();
        Administered.Reload reload = gateway.lastReload();
        return new JsonObject()
                .put("version", Readings.VERSION)
                .put("time", now)
                .put("started", readings.started)
                .put("draining", gateway.draining())
                .put(
                        "reload",
                        reload == null ? null : outcomeOfReload(reload.errors()).put("time", reload.at()))
                .put("log_level", instruments.diagnostics().level().name().toLowerCase(Locale.ROOT))
                .put(
                        "lost_log_lines",
                        instruments.accessLog().lostLines()
                                + instruments.diagnostics().lostLines())
                .put("engine", engine(configuration))
                .put(
                        "workers",
                        IntStream.range(0, configuration.workers())
                                .mapToObj(this::worker)
                                .toList())
                .put("guards", readings.guards().stream().map(Status::guard).toList())
                .put(
                        "upstreams",
                        gateway.upstreams().stream()
                                .sorted(Comparator.comparing(
                                        servers -> servers.upstream().name()))
                                .map(Status::upstream)
                                .toList())
                .put(
                        "denials",
                        readings.denials().stream()
                                .map(rule -> denials(rule.rule(), rule.shadow(), rule.count()))
                                .toList())
                .put("most_denied", mostDenied(now))
                .put("totals", totals(requests.values()))
                .put("history", history.series(requests.keySet()))
                .put("locations", locations(configuration, requests));
    }

    static JsonObject outcomeOfReload(List<String> errors) {
        return JsonObject.of("ok", errors.isEmpty(), "errors", errors);
    }

    private JsonObject engine(Configuration configuration) {
        boolean hasBreaker = Readings.hasRemoteEngine(configuration)
                && configuration.engine().breaker() != null;
        Statistics local = instruments.local();
        return new JsonObject()
                .put("type", configuration.engine().store().type())
                .put("breaker", !hasBreaker ? "off" : instruments.admission().breakerOpen() ? "open" : "closed")
                .put("errors", readings.engineErrors())
                .put("keys", local.keys())
                .put("max_keys", local.maxKeys())
                .put("evictions", local.evictions())
                .put(
                        "slots",
                        readings.slots().values().stream()
                                .mapToLong(Long::longValue)
                                .sum());
    }

    private JsonObject worker(int worker) {
        long last = readings.lastVerdictEpochMillis(worker);
        return JsonObject.of("worker", worker, "last_verdict", last == 0 ? null : Instant.ofEpochMilli(last));
    }

    private static JsonObject guard(Readings.GuardReading reading) {
        return new JsonObject()
                .put("name", reading.guard().name())
                .put("tracker", reading.guard().tracker().name())
                .put("shadow", reading.shadow())
                .put("latency_ms", reading.latencyMillis())
                .put("threshold_ms", reading.thresholdMillis());
    }

    private static JsonObject upstream(Servers servers) {
        List<JsonObject> states = servers.endpoints().stream()
                .map(server -> JsonObject.of(
                        "address", server.toString(), "healthy", server.healthy(), "in_flight", server.inFlight()))
                .toList();
        return JsonObject.of("name", servers.upstream().name(), "servers", states);
    }

    private static JsonObject denials(String rule, boolean shadow, long count) {
        return JsonObject.of("rule", rule, "shadow", shadow, "count", count);
    }

    private List<JsonObject> mostDenied(Instant now) {
        return instruments.metrics().mostDenied(DENIED_KEYS, now.toEpochMilli()).stream()
                .map(key -> denials(key.rule(), key.shadow(), key.count()).put("key", key.key()))
                .toList();
    }

    private static Map<String, Long> totals(Collection<Map<Outcome, Long>> locations) {
        Map<String, Long> totals = new TreeMap<>();
        for (Map<Outcome, Long> outcomes : locations) {
            outcomes.forEach((outcome, count) -> totals.merge(Kind.of(outcome).label(), count, Long::sum));
        }
        return totals;
    }

    private List<JsonObject> locations(Configuration configuration, Map<String, Map<Outcome, Long>> requests) {
        Map<String, Protection> protections = new HashMap<>();
        configuration
                .locations()
                .inOrder()
                .forEach(location -> protections.put(location.name(), location.protection()));
        Set<String> charted = requests.keySet().stream()
                .map(name -> Map.entry(name, history.volume(name)))
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .limit(CHARTED_LOCATIONS)
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
        return requests.entrySet().stream()
                .filter(location -> !location.getKey().equals(Metrics.NO_LOCATION)
                        || location.getValue().values().stream().anyMatch(count -> count > 0))
                .map(location -> {
                    String name = location.getKey();
                    return new JsonObject()
                            .put("name", name)
                            .put("rules", rules(protections.get(name), false))
                            .put("shadow_rules", rules(protections.get(name), true))
                            .put("totals", totals(List.of(location.getValue())))
                            .put("history", charted.contains(name) ? history.series(List.of(name)) : null);
                })
                .toList();
    }

    private static List<String> rules(@Nullable Protection protection, boolean shadow) {
        return protection == null
                ? List.of()
                : Readings.rules(protection, shadow).toList();
    }
}
