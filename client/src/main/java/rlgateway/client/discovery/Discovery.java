package rlgateway.client.discovery;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import rlgateway.client.dns.Answer;
import rlgateway.client.dns.DnsException;
import rlgateway.client.dns.DnsResolver;
import rlgateway.client.dns.Service;
import rlgateway.client.dns.Watch;

/** A tenant's servers, from its SRV records and their addresses, refreshed in the background. */
public final class Discovery implements Servers, AutoCloseable {
    private static final Pattern TARGET = Pattern.compile("s-(0|[1-9][0-9]{0,19})\\..*", Pattern.CASE_INSENSITIVE);
    /** A restarted server has a new ID, so even a long TTL is not trusted past this. */
    private static final Duration LONGEST_TTL = Duration.ofMinutes(5);
    /** A server that is left out misses every request, so its address is soon looked for again. */
    private static final Duration INCOMPLETE_TTL = Duration.ofSeconds(5);

    /** Called on the resolver's thread. */
    public interface Events {
        /** The first servers, or different ones; null once the last known are too stale to use. */
        default void serversChanged(@Nullable Membership servers) {}

        default void discoveryFailed(String reason) {}

        default void targetSkipped(String target, String reason) {}
    }

    private final Watch<Membership> watch;
    private final CompletableFuture<Boolean> ready;

    /** Starts at once. The resolver stays the caller's to close. */
    public Discovery(DnsResolver resolver, String tenant, Events events) {
        watch = resolver.watch(
                () -> resolver.services(serviceName(tenant)).thenCompose(found -> resolve(resolver, found, events)),
                new Watch.Listener<>() {
                    @Override
                    public void changed(@Nullable Membership servers) {
                        events.serversChanged(servers);
                    }

                    @Override
                    public void failed(DnsException cause) {
                        events.discoveryFailed(cause.getMessage());
                    }
                });
        // Time to try every name server for the SRV records, and then once for their addresses.
        long patience =
                resolver.settings().timeout().toMillis() * (resolver.servers().size() + 1);
        ready = watch.firstLookup().completeOnTimeout(false, patience, TimeUnit.MILLISECONDS);
    }

    public static String serviceName(String tenant) {
        return "_ratelimitly._udp." + tenant;
    }

    /** The ID in a target's first label, {@code s-ID}; nothing if the label has another form. */
    public static OptionalLong serverId(Service service) {
        Matcher label = TARGET.matcher(service.target());
        try {
            return label.matches() ? OptionalLong.of(Long.parseUnsignedLong(label.group(1))) : OptionalLong.empty();
        } catch (NumberFormatException above64Bits) {
            return OptionalLong.empty();
        }
    }

    @Override
    public @Nullable Membership current() {
        return watch.current();
    }

    @Override
    public CompletableFuture<Boolean> ready() {
        return ready.copy();
    }

    @Override
    public String problem() {
        DnsException failure = watch.failure();
        return failure == null ? "DNS has not answered yet" : failure.getMessage();
    }

    @Override
    public void suspect() {
        watch.refreshSoon();
    }

    @Override
    public void close() {
        watch.close();
    }

    private static CompletableFuture<Answer<Membership>> resolve(
            DnsResolver resolver, Answer<List<Service>> services, Events events) {
        List<CompletableFuture<Answer<List<Endpoint>>>> targets = services.value().stream()
                .map(service -> endpoints(resolver, service).exceptionally(failure -> {
                    events.targetSkipped(
                            service.target(), DnsException.from(failure).getMessage());
                    return new Answer<>(List.of(), serverId(service).isPresent() ? INCOMPLETE_TTL : LONGEST_TTL);
                }))
                .toList();
        return CompletableFuture.allOf(targets.toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> {
                    var endpoints = new ArrayList<Endpoint>();
                    var ttls = new ArrayList<>(List.of(services.ttl(), LONGEST_TTL));
                    for (CompletableFuture<Answer<List<Endpoint>>> target : targets) {
                        endpoints.addAll(target.join().value());
                        ttls.add(target.join().ttl());
                    }
                    if (endpoints.isEmpty()) {
                        throw new DnsException("no SRV target is a server with an address: "
                                + services.value().stream().map(Service::target).toList());
                    }
                    return new Answer<>(Membership.of(endpoints), Collections.min(ttls));
                });
    }

    /** The addresses of one SRV target. */
    public static CompletableFuture<Answer<List<Endpoint>>> endpoints(DnsResolver resolver, Service service) {
        OptionalLong id = serverId(service);
        if (id.isEmpty()) {
            return CompletableFuture.failedFuture(new DnsException("its first label is not s-ID"));
        }
        return resolver.addresses(service.target())
                .thenApply(found -> new Answer<>(
                        found.value().stream()
                                .map(ip -> new Endpoint(id.getAsLong(), new InetSocketAddress(ip, service.port())))
                                .toList(),
                        found.ttl()));
    }
}
