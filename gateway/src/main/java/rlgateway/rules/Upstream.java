package rlgateway.rules;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A pool of servers. One given as a bare URL is named by that URL.
 *
 * @param maxConnections for each worker
 * @param hostHeader null for the client's
 * @param caPem the certificates to trust, as read from {@code tls.ca}; null for the JDK's
 * @param sni the name to ask for and verify; null for each server's own
 */
public record Upstream(
        String name,
        List<Server> servers,
        Duration connectTimeout,
        Duration idleTimeout,
        int maxConnections,
        @Nullable String hostHeader,
        @Nullable String caPem,
        @Nullable String sni,
        @Nullable Health health) {

    public enum Protocol {
        HTTP,
        HTTPS,
        H2C
    }

    /** @param host a name, or an address without brackets */
    public record Server(Protocol protocol, String host, int port) {}

    /** A server is healthy while a GET of {@code path} gives 2xx or 3xx within {@code timeout}. */
    public record Health(String path, Duration every, Duration timeout) {}
}
