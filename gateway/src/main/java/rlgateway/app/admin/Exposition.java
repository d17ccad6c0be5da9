package rlgateway.app.admin;

import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import rlgateway.app.admin.Families.Series;
import rlgateway.engine.local.Statistics;
import rlgateway.proxy.upstream.Endpoint;
import rlgateway.proxy.upstream.Servers;
import rlgateway.rules.Location;
import rlgateway.rules.Outcome;
import rlgateway.rules.Upstream;
import rlgateway.rules.settings.Configuration;

/** What {@code /metrics} gives. Loading Micrometer takes a good part of a second, so the first scrape makes this. */
final class Exposition implements MultiCollector, AutoCloseable {
    /** Micrometer's names for these break Prometheus's rules, and counting thread states stops every thread. */
    private static final Set<String> LEFT_OUT = Set.of("system.cpu.count", "process.cpu.time", "jvm.threads.states");

    private final Administered gateway;
    private final Instruments instruments;
    private final Readings readings;
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final JvmGcMetrics collections = new JvmGcMetrics();

    Exposition(Administered gateway, Instruments instruments, Readings readings) {
        this.gateway = gateway;
        this.instruments = instruments;
        this.readings = readings;
        registry.config().meterFilter(MeterFilter.deny(meter -> LEFT_OUT.contains(meter.getName())));
        collections.bindTo(registry);
        new JvmMemoryMetrics().bindTo(registry);
        new JvmThreadMetrics().bindTo(registry);
        new ProcessorMetrics().bindTo(registry);
        new FileDescriptorMetrics().bindTo(registry);
        new UptimeMetrics().bindTo(registry);
        registry.getPrometheusRegistry().register(this);
    }

    String scrape() {
        return registry.scrape();
    }

    @Override
    public void close() {
        collections.close();
        registry.close();
    }

    @Override
    public MetricSnapshots collect() {
        Configuration configuration = gateway.configuration();
        Families out = new Families();
        requests(configuration, out);
        engine(configuration, out);
        rules(configuration, out);
        upstreams(configuration, out);
        process(configuration, out);
        return out.snapshots();
    }

    private void requests(Configuration configuration, Families out) {
        // Prometheus sees no rate in a series that appears with its first counts, so each starts at zero. A location
        // has only one way to fail, though, and none on the local engine.
        Map<String, Outcome> failures = new HashMap<>();
        if (Readings.hasRemoteEngine(configuration)) {
            configuration.locations().inOrder().forEach(location -> failures.put(location.name(), failure(location)));
        }
        Series<Number> requests = out.counter("requests", "Finished requests.");
        readings.requests()
                .forEach((location, outcomes) -> outcomes.forEach((outcome, count) -> {
                    if (count > 0 || Kind.of(outcome) != Kind.FAILED || outcome == failures.get(location)) {
                        requests.add(count, "location", location, "outcome", outcome.label());
                    }
                }));
        out.counter("responses", "Finished requests by the class of their status.")
                .addAll("status", instruments.metrics().responses());
        out.histogram("admission_seconds", "Time to a decision, with any wait for tokens.")
                .add(instruments.metrics().admissionTime());
    }

    private static Outcome failure(Location location) {
        return switch (location.protection().fail()) {
            case OPEN -> Outcome.FAIL_OPEN;
            case CLOSE -> Outcome.FAIL_CLOSE;
            case LOCAL -> Outcome.FAIL_LOCAL;
        };
    }

    private void engine(Configuration configuration, Families out) {
        out.counter("engine_errors", "Requests for which the engine gave no decision.")
                .addAll("cause", readings.engineErrors());
        out.flag("breaker_open", "1 while requests follow their fail setting without asking the engine.")
                .add(instruments.admission().breakerOpen());
        Series<Number> verdicts =
                out.gauge("last_verdict_timestamp_seconds", "When a worker last had a valid decision; 0 if never.");
        for (int worker = 0; worker < configuration.workers(); worker++) {
            verdicts.add(readings.lastVerdictEpochMillis(worker) / 1e3, "worker", Integer.toString(worker));
        }

        Statistics local = instruments.local();
        out.gauge("keys", "Rate counters in this process.").add(local.keys());
        out.gauge("max_keys", "The bound on rate counters in this process.").add(local.maxKeys());
        Series<Number> evictions =
                out.counter("evictions", "Keys forgotten at max-keys; full ones were at their limit.");
        long full = local.fullEvictions();
        evictions.add(Math.max(0, local.evictions() - full), "full", "false");
        evictions.add(full, "full", "true");
    }

    private void rules(Configuration configuration, Families out) {
        Series<Number> denials = out.counter("denials", "Requests that a rule denied, or in shadow would have.");
        readings.denials()
                .forEach(rule ->
                        denials.add(rule.count(), "rule", rule.rule(), "shadow", Boolean.toString(rule.shadow())));
        out.gauge("slots_held", "In-flight slots counted in this process.").addAll("bucket", readings.slots());
        Series<Number> limits = out.gauge("adaptive_limit", "The limit that in-flight = adaptive has found.");
        for (String bucket : configuration.buckets().keySet()) {
            instruments.admission().adaptiveLimit(bucket).ifPresent(limit -> limits.add(limit, "bucket", bucket));
        }
        out.gauge("waiting_requests", "Requests held until their tokens return.")
                .add(instruments.admission().waiting());
        out.counter("unsettled_replies", "Replies without the value that a bucket settles by.")
                .add(instruments.admission().unsettledReplies());

        Series<Number> latencies = out.gauge("guard_latency_seconds", "The latency that a guard judges by.");
        Series<Number> thresholds = out.gauge("guard_threshold_seconds", "A guard's lowest threshold.");
        for (Readings.GuardReading reading : readings.guards()) {
            Long latency = reading.latencyMillis();
            Long threshold = reading.thresholdMillis();
            latencies.add(
                    latency == null ? Double.NaN : latency / 1e3,
                    "guard",
                    reading.guard().name());
            thresholds.add(
                    threshold == null ? Double.NaN : threshold / 1e3,
                    "guard",
                    reading.guard().name());
        }
    }

    private void upstreams(Configuration configuration, Families out) {
        out.histogram("upstream_seconds", "Time spent on the upstream.")
                .addAll(
                        "upstream",
                        instruments
                                .metrics()
                                .upstreamTime(configuration.upstreams().stream()
                                        .map(Upstream::name)
                                        .toList()));
        Series<Boolean> healthy = out.flag("upstream_healthy", "1 while a server is given requests.");
        Series<Number> inFlight = out.gauge("upstream_in_flight", "Requests that a server has not finished.");
        for (Servers servers : gateway.upstreams()) {
            String upstream = servers.upstream().name();
            if (servers.endpoints().isEmpty()) {
                // No name resolves, which an alert must see as down and not as absent.
                healthy.add(false, "upstream", upstream, "server", "none");
            }
            // Two names may lead to one address, and a repeated series would spoil the whole scrape.
            servers.endpoints().stream()
                    .collect(Collectors.groupingBy(Endpoint::toString))
                    .forEach((server, same) -> {
                        String[] labels = {"upstream", upstream, "server", server};
                        healthy.add(same.stream().anyMatch(Endpoint::healthy), labels);
                        inFlight.add(same.stream().mapToInt(Endpoint::inFlight).sum(), labels);
                    });
        }
    }

    private void process(Configuration configuration, Families out) {
        out.gauge("build_info", "Always 1.")
                .add(
                        1,
                        "version",
                        Readings.VERSION,
                        "engine",
                        configuration.engine().store().type());
        out.flag("draining", "1 once the gateway has been told to stop.").add(gateway.draining());
        out.gauge("connections", "Open connections of clients.").add(gateway.connections());
        out.gauge("request_memory_bytes", "What clients' connections hold beyond their own allowances.")
                .add(gateway.clientMemory());
        Administered.Reload reload = gateway.lastReload();
        out.flag("last_reload_successful", "0 while the last reload's configuration was refused.")
                .add(reload == null || reload.errors().isEmpty());
        out.gauge("last_reload_timestamp_seconds", "When a reload was last tried, or else the start.")
                .add((reload == null ? readings.started : reload.at()).toEpochMilli() / 1e3);
        Series<Number> lost = out.counter("lost_log_lines", "Lines that a log's destination did not take.");
        lost.add(instruments.accessLog().lostLines(), "log", "access");
        lost.add(instruments.diagnostics().lostLines(), "log", "diagnostics");
        out.counter("events", "Diagnostic events, written or not.")
                .addAll("event", instruments.diagnostics().counts());
    }
}
