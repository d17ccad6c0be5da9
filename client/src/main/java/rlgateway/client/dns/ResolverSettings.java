package rlgateway.client.dns;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How names are resolved.
 *
 * @param servers name servers, by address; empty for the system's
 * @param timeout how long one server has to answer one query
 * @param ipv6 whether AAAA records are used
 * @param valid how long an answer is fresh; null for the TTL of its records
 * @param stale how long after that the last good answer still serves while DNS fails
 */
public record ResolverSettings(
        List<InetSocketAddress> servers,
        Duration timeout,
        boolean ipv6,
        @Nullable Duration valid,
        Duration stale) {

    public static final ResolverSettings DEFAULTS =
            new ResolverSettings(List.of(), Duration.ofSeconds(2), true, null, Duration.ofHours(1));

    public ResolverSettings {
        servers = List.copyOf(servers);
        if (servers.stream().anyMatch(InetSocketAddress::isUnresolved)) {
            throw new IllegalArgumentException("a name server must be given by its IP address");
        }
        if (timeout.toMillis() < 1 || (valid != null && valid.toMillis() < 1) || stale.isNegative()) {
            throw new IllegalArgumentException("timeout and valid must be at least 1ms, and stale not negative");
        }
    }

    public ResolverSettings withServers(List<InetSocketAddress> servers) {
        return new ResolverSettings(servers, timeout, ipv6, valid, stale);
    }

    public ResolverSettings withTimeout(Duration timeout) {
        return new ResolverSettings(servers, timeout, ipv6, valid, stale);
    }

    public ResolverSettings withValid(@Nullable Duration valid) {
        return new ResolverSettings(servers, timeout, ipv6, valid, stale);
    }

    public ResolverSettings withStale(Duration stale) {
        return new ResolverSettings(servers, timeout, ipv6, valid, stale);
    }
}
