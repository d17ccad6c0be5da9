package rlgateway.proxy.headers;

import io.vertx.core.MultiMap;
import rlgateway.rules.IpAddress;
import rlgateway.rules.Request;

/**
 * A request that has been read and found well formed, with what the connection says of it.
 *
 * @param authority the host as the client gave it, with any port; empty if HTTP/1.0 gave none
 * @param multiplexed it came over HTTP/2
 * @param upgrade it is a WebSocket handshake
 */
public record Inbound(
        Request request,
        MultiMap headers,
        String authority,
        IpAddress peer,
        boolean fromTrustedProxy,
        boolean multiplexed,
        boolean upgrade,
        String requestId) {}
