package rlgateway.proxy.upstream;

import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import rlgateway.client.dns.DnsException;
import rlgateway.client.dns.DnsResolver;
import rlgateway.client.dns.Watch;
import rlgateway.rules.Causes;
import rlgateway.rules.Events;
import rlgateway.rules.Upstream;

/** The endpoints of one upstream, kept fresh as its names' addresses change. It outlives reloads that leave it alone. */
public final class Servers implements AutoCloseable {
    private final Upstream upstream;
    private final Events events;
    private final Map<Upstream.Server, List<Endpoint>> byServer = new LinkedHashMap<>();
    private final List<Watch<List<InetAddress>>> watches = new ArrayList<>();
    private volatile List<Endpoint> endpoints = List.of();

    /** @param resolver asked for only if a server has a name, since starting one takes time */
    public Servers(Upstream upstream, Supplier<DnsResolver> resolver, Events events) {
        this.upstream = upstream;
        this.events = events;
        for (Upstream.Server server : upstream.servers()) {
            InetAddress literal = NetUtil.createInetAddressFromIpAddressString(server.host());
            resolved(server, literal == null ? List.of() : List.of(literal));
            if (literal == null) {
                watches.add(resolver.get().watchAddresses(server.host(), listener(server)));
            }
        }
    }

    private Watch.Listener<List<InetAddress>> listener(Upstream.Server server) {
        return new Watch.Listener<>() {
            @Override
            public void changed(@Nullable List<InetAddress> addresses) {
                List<Endpoint> found = resolved(server, addresses == null ? List.of() : addresses);
                events.info(
                        "upstream_resolved", "upstream", upstream.name(), "name", server.host(), "addresses", found);
            }

            @Override
            public void failed(DnsException cause) {
                events.warn(
                        "upstream_dns_failed",
                        "upstream",
                        upstream.name(),
                        "name",
                        server.host(),
                        "cause",
                        cause.getMessage());
            }
        };
    }

    /** An address that stays keeps its endpoint, and so its health and connections. */
    private synchronized List<Endpoint> resolved(Upstream.Server server, List<InetAddress> addresses) {
        List<Endpoint> before = byServer.getOrDefault(server, List.of());
        List<Endpoint> now = addresses.stream()
                .map(address -> new InetSocketAddress(address, server.port()))
                .map(address -> before.stream()
                        .filter(known -> known.address().equals(address))
                        .findAny()
                        .orElseGet(() -> new Endpoint(server, address)))
                .toList();
        byServer.put(server, now);
        endpoints = byServer.values().stream().flatMap(List::stream).toList();
        return now;
    }

    /** Completes when each name's first look-up has ended, well or not. */
    public CompletableFuture<Void> firstLookups() {
        return CompletableFuture.allOf(watches.stream().map(Watch::firstLookup).toArray(CompletableFuture<?>[]::new));
    }

    public Upstream upstream() {
        return upstream;
    }

    public List<Endpoint> endpoints() {
        return endpoints;
    }

    /**
     * The endpoint with the fewest requests in flight among the healthy; or among the others, if none of those is left.
     *
     * @param turn a running number, so that ties take turns
     */
    @Nullable
    Endpoint choose(List<Endpoint> tried, int turn) {
        List<Endpoint> all = endpoints;
        Endpoint best = null;
        long bestScore = Long.MAX_VALUE;
        int ties = 0;
        for (Endpoint endpoint : all) {
            long score = score(endpoint, tried);
            if (score < bestScore) {
                best = endpoint;
                bestScore = score;
                ties = 0;
            }
            ties += score == bestScore ? 1 : 0;
        }
        if (best == null || ties == 1) {
            return best;
        }
        int skip = Math.floorMod(turn, ties);
        for (Endpoint endpoint : all) {
            if (score(endpoint, tried) == bestScore && skip-- == 0) {
                return endpoint;
            }
        }
        return best;
    }

    private static long score(Endpoint endpoint, List<Endpoint> tried) {
        return tried.contains(endpoint)
                ? Long.MAX_VALUE
                : endpoint.inFlight() + (endpoint.healthy() ? 0L : Integer.MAX_VALUE);
    }

    void connected(Endpoint endpoint) {
        if (endpoint.connected(true)) {
            events.info("upstream_restored", "upstream", upstream.name(), "server", endpoint);
        }
    }

    void connectFailed(Endpoint endpoint, Throwable cause) {
        if (endpoint.connected(false)) {
            events.warn(
                    "upstream_ejected", "upstream", upstream.name(), "server", endpoint, "cause", Causes.plain(cause));
        }
    }

    @Override
    public void close() {
        watches.forEach(Watch::close);
    }
}
