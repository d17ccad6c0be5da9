package rlgateway.proxy;

import static java.util.Objects.requireNonNull;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.http.HttpServerRequest;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import rlgateway.engine.Scheduler;
import rlgateway.observe.RequestRecord;
import rlgateway.proxy.headers.RequestIds;
import rlgateway.proxy.headers.ResponseHeaders;
import rlgateway.proxy.loop.Flushes;
import rlgateway.proxy.upstream.Connector;
import rlgateway.proxy.upstream.HealthChecks;
import rlgateway.proxy.upstream.Pool;
import rlgateway.proxy.upstream.Servers;
import rlgateway.rules.Events;
import rlgateway.rules.IpAddress;
import rlgateway.rules.Upstream;
import rlgateway.rules.settings.Address;
import rlgateway.rules.settings.Configuration;

/** One event loop's proxy. Every method is called on that loop. */
public final class ProxyWorker {
    private final int index;
    private final Context context;
    private final Scheduler scheduler;
    private final Events events;
    private final Acceptor acceptor;
    private final Listeners listeners = new Listeners();
    private final Clients clients = new Clients();
    private final RequestIds requestIds = new RequestIds();
    private final ResponseHeaders responseHeaders = new ResponseHeaders();
    private final Problems problems = new Problems();
    private final WebProxy webProxy;
    private final Flushes flushes;
    private final Connector connector;
    private final Map<Servers, Pool> pools = new HashMap<>();
    private final Map<Servers, HealthChecks> healthChecks = new HashMap<>();
    private Generation generation;

    public ProxyWorker(int index, Context context, Scheduler scheduler, Events events, Acceptor acceptor, Setup setup) {
        this.index = index;
        this.context = context;
        this.scheduler = scheduler;
        this.events = events;
        this.acceptor = acceptor;
        this.flushes = new Flushes(scheduler);
        this.connector = new Connector(context.owner(), flushes);
        this.webProxy = new WebProxy(context.owner());
        this.generation = generationOf(setup);
    }

    public Future<List<Address>> listen() {
        acceptor.register(context, this);
        return listeners.open(context.owner(), configuration(), this);
    }

    /** New requests get this setup. Connections stay, to clients and to the upstreams that are unchanged. */
    public Future<Void> reload(Setup setup) {
        Generation replaced = generation;
        generation = generationOf(setup);
        replaced.release();
        return listeners.renewCertificates(setup.configuration());
    }

    /**
     * Finishes what is in flight, within the timeout, and gives the number of connections that were cut. The setup's
     * {@code unused} then runs. The acceptor must have stopped.
     */
    public Future<Integer> drain(Duration timeout) {
        return clients.drain(timeout, scheduler).eventually(listeners::close).andThen(drained -> {
            keepOnly(Set.of());
            generation.release();
        });
    }

    private Generation generationOf(Setup setup) {
        keepOnly(Set.copyOf(setup.upstreams().values()));
        Map<String, Pool> byName = new HashMap<>();
        setup.upstreams().forEach((name, servers) -> byName.put(name, pools.computeIfAbsent(servers, this::newPool)));
        return new Generation(setup, byName);
    }

    private Pool newPool(Servers servers) {
        Upstream.Health health = servers.upstream().health();
        if (health != null && index == 0) {
            HealthChecks checks = new HealthChecks(servers, health, connector, context, scheduler, events);
            healthChecks.put(servers, checks);
            checks.start();
        }
        return new Pool(servers, connector, context, scheduler);
    }

    private void keepOnly(Set<Servers> kept) {
        for (Servers servers : List.copyOf(pools.keySet())) {
            if (!kept.contains(servers)) {
                requireNonNull(pools.remove(servers)).retire();
                Optional.ofNullable(healthChecks.remove(servers)).ifPresent(HealthChecks::stop);
            }
        }
    }

    void handle(HttpServerRequest request) {
        ClientConnection connection = ClientConnection.of(request.connection());
        if (connection.multiplexed() || !connection.closing()) {
            new Exchange(this, generation, connection, request).start();
        }
    }

    /** Logs an answer to a request whose head never came whole. */
    void logUnread(IpAddress peer, int status) {
        RequestRecord record = new RequestRecord();
        record.worker = index;
        record.endEpochMillis = System.currentTimeMillis();
        record.remoteAddress = peer.toString();
        record.status = status;
        generation.setup().observer().finished(record);
    }

    /** A failed handshake, a reset, a breach of HTTP/2: the client's affair, unless someone is looking. */
    void connectionFailed(Throwable cause) {
        if (cause instanceof io.netty.handler.codec.http2.Http2Exception breach) {
            events.warn("http2_connection_closed", "error", breach.error());
        } else if (events.debugging()) {
            // Not the message, which may quote what the client sent.
            events.debug("client_connection_failed", "cause", cause.getClass().getSimpleName());
        }
    }

    Acceptor acceptor() {
        return acceptor;
    }

    Clients clients() {
        return clients;
    }

    int index() {
        return index;
    }

    Configuration configuration() {
        return generation.setup().configuration();
    }

    Flushes flushes() {
        return flushes;
    }

    Scheduler scheduler() {
        return scheduler;
    }

    Events events() {
        return events;
    }

    RequestIds requestIds() {
        return requestIds;
    }

    ResponseHeaders responseHeaders() {
        return responseHeaders;
    }

    Problems problems() {
        return problems;
    }

    WebProxy webProxy() {
        return webProxy;
    }
}
