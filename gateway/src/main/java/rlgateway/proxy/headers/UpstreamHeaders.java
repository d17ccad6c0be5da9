package rlgateway.proxy.headers;

import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import java.util.Locale;
import java.util.Map;
import rlgateway.rules.Action;
import rlgateway.rules.HeaderNames;
import rlgateway.rules.Request;

/** Writes the headers of the request that an upstream gets. */
public final class UpstreamHeaders {
    public static final CharSequence HOST = HttpHeaders.createOptimized("Host");
    public static final CharSequence REQUEST_ID = HttpHeaders.createOptimized("X-Request-Id");
    private static final CharSequence FORWARDED_FOR = HttpHeaders.createOptimized("X-Forwarded-For");
    private static final CharSequence FORWARDED_PROTO = HttpHeaders.createOptimized("X-Forwarded-Proto");
    private static final CharSequence FORWARDED_HOST = HttpHeaders.createOptimized("X-Forwarded-Host");

    /** Backends believe these of a proxy, so only a trusted proxy may have written them. */
    private static final String[] TOLD_BY_PROXIES = {
        "x-forwarded-for",
        "x-forwarded-proto",
        "x-forwarded-host",
        "x-forwarded-port",
        "x-forwarded-prefix",
        "x-forwarded-scheme",
        "x-forwarded-ssl",
        "x-real-ip",
        "forwarded"
    };

    private UpstreamHeaders() {}

    /** @param clientIpHeader the configured header that names the client */
    public static void write(Inbound inbound, Action.Forward forward, String clientIpHeader, MultiMap to) {
        Request request = inbound.request();
        HopByHop hopByHop = HopByHop.of(inbound.headers());
        String hops = null;
        String cookies = null;
        for (Map.Entry<String, String> line : inbound.headers()) {
            String name = line.getKey();
            String value = line.getValue();
            if (name.equalsIgnoreCase("te") && value.toLowerCase(Locale.ROOT).contains("trailers")) {
                // gRPC servers insist on it.
                to.set(name, "trailers");
            }
            if (hopByHop.contains(name) || isOurs(name) || HeaderSettings.replace(forward.requestHeaders(), name)) {
                continue;
            }
            if (isToldByProxies(name, clientIpHeader)) {
                // A proxy passes on a client's X_Forwarded_For, which some backends then read as the proxy's own.
                if (!inbound.fromTrustedProxy() || isRespelt(name, clientIpHeader)) {
                    continue;
                }
                if (name.equalsIgnoreCase("x-forwarded-for")) {
                    hops = hops == null ? value : hops + ", " + value;
                    continue;
                }
            }
            if (inbound.multiplexed() && name.equalsIgnoreCase("cookie")) {
                // HTTP/2 may split the cookies over several lines, which HTTP/1.1 may not.
                cookies = cookies == null ? value : cookies + "; " + value;
            } else {
                to.add(name, value);
            }
        }
        if (cookies != null) {
            to.add(HttpHeaders.COOKIE, cookies);
        }
        to.add(FORWARDED_FOR, hops == null ? inbound.peer().toString() : hops + ", " + inbound.peer());
        if (!inbound.fromTrustedProxy() || !to.contains(FORWARDED_PROTO)) {
            to.add(FORWARDED_PROTO, request.scheme());
        }
        if (!inbound.authority().isEmpty() && (!inbound.fromTrustedProxy() || !to.contains(FORWARDED_HOST))) {
            to.add(FORWARDED_HOST, inbound.authority());
        }
        to.add(REQUEST_ID, inbound.requestId());
        HeaderSettings.apply(forward.requestHeaders(), request, to);
    }

    /** The gateway writes these itself, or answers them. */
    private static boolean isOurs(String name) {
        return name.equalsIgnoreCase("host")
                || name.equalsIgnoreCase("expect")
                || HeaderNames.same(name, "content-length")
                || HeaderNames.same(name, "x-request-id");
    }

    private static boolean isToldByProxies(String name, String clientIpHeader) {
        for (String told : TOLD_BY_PROXIES) {
            if (HeaderNames.same(name, told)) {
                return true;
            }
        }
        return HeaderNames.same(name, clientIpHeader);
    }

    private static boolean isRespelt(String name, String clientIpHeader) {
        return (name.indexOf('_') >= 0 || name.indexOf('.') >= 0) && !name.equalsIgnoreCase(clientIpHeader);
    }
}
