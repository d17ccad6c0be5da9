package rlgateway.app.admin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.vertx.core.net.HostAndPort;
import io.vertx.ext.web.RoutingContext;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import rlgateway.rules.Events;
import rlgateway.rules.IpAddress;
import rlgateway.rules.Octets;
import rlgateway.rules.settings.Secret;

/** Who may use the admin paths that are not open to all. */
final class Gate {
    private final boolean onLoopback;
    private final Supplier<@Nullable Secret> token;
    private final Events events;

    /**
     * @param onLoopback where the port listens. The peer's address would not do: behind a sidecar every peer is local.
     * @param token as the configuration has it now
     */
    Gate(boolean onLoopback, Supplier<@Nullable Secret> token, Events events) {
        this.onLoopback = onLoopback;
        this.token = token;
        this.events = events;
    }

    /** Only the bearer form, which a browser never adds by itself to a request that another site makes. */
    void commands(RoutingContext context) {
        require(context, credentials(context, "Bearer"), "Bearer");
    }

    /** A browser can ask for a password but not for a bearer token, so the token also serves as one. */
    void status(RoutingContext context) {
        if (onLoopback && namesLoopback(context.request().authority())) {
            context.next();
        } else {
            String bearer = credentials(context, "Bearer");
            require(context, bearer != null ? bearer : password(credentials(context, "Basic")), "Basic");
        }
    }

    /** Any site can point its own name at 127.0.0.1 and then read the answers, but it cannot change the Host header. */
    private static boolean namesLoopback(@Nullable HostAndPort authority) {
        if (authority == null) {
            return false;
        }
        IpAddress address = IpAddress.parse(authority.host());
        return address == null
                ? authority.host().equalsIgnoreCase("localhost")
                : address.toString().startsWith("127.") || address.toString().equals("::1");
    }

    private void require(RoutingContext context, @Nullable String offered, String scheme) {
        Secret expected = token.get();
        if (expected == null) {
            throw new AdminException(403, "This needs the admin token, and none is set; set admin.token.");
        }
        // The time that this takes depends only on the length of its first argument, which the sender knows.
        if (offered == null || !MessageDigest.isEqual(offered.getBytes(ISO_8859_1), Octets.bytes(expected.reveal()))) {
            if (offered != null) {
                events.warn(
                        "admin_token_refused",
                        "peer",
                        context.request().remoteAddress().hostAddress());
            }
            context.response().putHeader("WWW-Authenticate", scheme + " realm=\"rl-gateway\"");
            throw new AdminException(401, "Send the admin token, as in Authorization: Bearer TOKEN.");
        }
        context.next();
    }

    private static @Nullable String credentials(RoutingContext context, String scheme) {
        String header = context.request().getHeader("Authorization");
        return header != null && header.regionMatches(true, 0, scheme + " ", 0, scheme.length() + 1)
                ? header.substring(scheme.length()).trim()
                : null;
    }

    private static @Nullable String password(@Nullable String basic) {
        if (basic == null) {
            return null;
        }
        try {
            String pair = new String(Base64.getDecoder().decode(basic), ISO_8859_1);
            return pair.substring(pair.indexOf(':') + 1);
        } catch (IllegalArgumentException notBase64) {
            return null;
        }
    }
}
