package rlgateway.proxy.upstream;

import io.vertx.core.AsyncResult;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.net.HostAndPort;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import rlgateway.engine.Scheduler;
import rlgateway.proxy.loop.Alarm;
import rlgateway.proxy.loop.VertxInternals;
import rlgateway.rules.Causes;
import rlgateway.rules.Events;
import rlgateway.rules.Upstream;

/** Asks each endpoint of one upstream for its health page, from one worker on behalf of all. */
public final class HealthChecks {
    /** One lost check is not yet an outage. */
    private static final int FAILURES_TO_FALL = 2;

    private final Servers servers;
    private final Upstream.Health health;
    private final Connector connector;
    private final Context context;
    private final Events events;
    private final Alarm alarm;
    private final Map<Endpoint, Integer> failures = new HashMap<>();
    private final Set<Endpoint> checking = new HashSet<>();

    public HealthChecks(
            Servers servers,
            Upstream.Health health,
            Connector connector,
            Context context,
            Scheduler scheduler,
            Events events) {
        this.servers = servers;
        this.health = health;
        this.connector = connector;
        this.context = context;
        this.events = events;
        this.alarm = new Alarm(scheduler);
    }

    public void start() {
        alarm.set(health.every(), this::start);
        failures.keySet().retainAll(servers.endpoints());
        for (Endpoint endpoint : servers.endpoints()) {
            if (checking.add(endpoint)) {
                check(endpoint).onComplete(status -> record(endpoint, status));
            }
        }
    }

    public void stop() {
        alarm.cancel();
    }

    /** On a new connection each time, since a server that accepts none is not healthy. */
    private Future<Integer> check(Endpoint endpoint) {
        Upstream upstream = servers.upstream();
        String host = Objects.requireNonNullElse(upstream.hostHeader(), endpoint.authority());
        return connector
                .connect(upstream, endpoint, endpoint.server().protocol() == Upstream.Protocol.H2C)
                .compose(connection -> VertxInternals.request(connection, context)
                        .compose(request -> request.authority(HostAndPort.parseAuthority(host, -1))
                                .setURI(health.path())
                                .putHeader(HttpHeaders.USER_AGENT, "rl-gateway health check")
                                .exceptionHandler(ignored -> {})
                                .send())
                        .map(response ->
                                response.exceptionHandler(ignored -> {}).statusCode())
                        .timeout(health.timeout().toMillis(), TimeUnit.MILLISECONDS)
                        .andThen(done -> connection.close()));
    }

    private void record(Endpoint endpoint, AsyncResult<Integer> status) {
        checking.remove(endpoint);
        String upstream = servers.upstream().name();
        if (status.succeeded() && status.result() >= 200 && status.result() < 400) {
            failures.put(endpoint, 0);
            servers.connected(endpoint);
            if (endpoint.checked(true)) {
                events.info("upstream_healthy", "upstream", upstream, "server", endpoint);
            }
            return;
        }
        // A server that has never passed falls at its first failure.
        int failed = Math.min(FAILURES_TO_FALL, failures.getOrDefault(endpoint, FAILURES_TO_FALL) + 1);
        failures.put(endpoint, failed);
        if (failed == FAILURES_TO_FALL && endpoint.checked(false)) {
            String cause = status.succeeded() ? "status " + status.result() : Causes.plain(status.cause());
            events.warn("upstream_unhealthy", "upstream", upstream, "server", endpoint, "cause", cause);
        }
    }
}
