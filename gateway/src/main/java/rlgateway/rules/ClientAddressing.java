package rlgateway.rules;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Decides which address is the client's.
 *
 * @param header the header in which trusted proxies name the client
 */
public record ClientAddressing(Networks<Boolean> trustedProxies, String header, int ipv6Prefix) {
    /** The peer; or, behind trusted proxies, the rightmost address of the header that is not one of them. */
    public IpAddress client(IpAddress peer, Iterable<Map.Entry<String, String>> headers) {
        if (!trustedProxies.contains(peer)) {
            return peer;
        }
        String hops = "";
        for (Map.Entry<String, String> line : headers) {
            // Not HeaderNames.same: a proxy passes a client's X_Forwarded_For on untouched.
            if (line.getKey().equalsIgnoreCase(header)) {
                hops = hops.isEmpty() ? line.getValue() : hops + "," + line.getValue();
            }
        }
        // Read from the right, so that nothing the client wrote on the left, an open quote included, shifts the rest.
        IpAddress client = peer;
        int end = hops.length();
        while (end > 0 && trustedProxies.contains(client)) {
            int comma = hops.lastIndexOf(',', end - 1);
            String hop = hops.substring(comma + 1, end).trim();
            end = comma;
            if (hop.isEmpty()) {
                continue;
            }
            IpAddress address = withoutPort(header.equalsIgnoreCase("Forwarded") ? forParameter(hop) : hop);
            if (address == null) {
                // What stands left of an unreadable hop may be the client's own invention.
                break;
            }
            client = address;
        }
        return client;
    }

    private static String forParameter(String element) {
        for (String pair : element.split(";", -1)) {
            String parameter = pair.trim();
            if (parameter.regionMatches(true, 0, "for=", 0, 4)) {
                return parameter.substring(4).replace("\"", "");
            }
        }
        return "";
    }

    private static @Nullable IpAddress withoutPort(String node) {
        if (node.startsWith("[")) {
            int close = node.indexOf(']');
            return close < 0 ? null : IpAddress.parse(node.substring(1, close));
        }
        int colon = node.indexOf(':');
        return IpAddress.parse(colon >= 0 && colon == node.lastIndexOf(':') ? node.substring(0, colon) : node);
    }
}
