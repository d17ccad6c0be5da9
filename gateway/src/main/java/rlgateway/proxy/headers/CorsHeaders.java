package rlgateway.proxy.headers;

import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import java.util.List;
import java.util.Locale;
import rlgateway.rules.Cors;

/** The gateway's side of cross-origin resource sharing. It speaks for the location, in place of the upstream. */
final class CorsHeaders {
    private CorsHeaders() {}

    static void write(Cors cors, boolean preflight, MultiMap request, MultiMap response) {
        response.remove(HttpHeaders.ACCESS_CONTROL_ALLOW_ORIGIN).remove(HttpHeaders.ACCESS_CONTROL_ALLOW_CREDENTIALS);
        // Also without an Origin, or a cache would give this answer to a request that has one.
        response.add(
                HttpHeaders.VARY,
                preflight ? "Origin, Access-Control-Request-Method, Access-Control-Request-Headers" : "Origin");
        String origin = request.get(HttpHeaders.ORIGIN);
        boolean any = cors.origins().contains("*");
        if (origin == null || !(any || cors.origins().contains(origin.toLowerCase(Locale.ROOT)))) {
            return;
        }
        response.set(HttpHeaders.ACCESS_CONTROL_ALLOW_ORIGIN, any ? "*" : origin);
        if (cors.credentials()) {
            response.set(HttpHeaders.ACCESS_CONTROL_ALLOW_CREDENTIALS, "true");
        }
        if (preflight) {
            allow(
                    HttpHeaders.ACCESS_CONTROL_ALLOW_METHODS,
                    cors.methods(),
                    request.getAll(HttpHeaders.ACCESS_CONTROL_REQUEST_METHOD),
                    response);
            allow(
                    HttpHeaders.ACCESS_CONTROL_ALLOW_HEADERS,
                    cors.headers(),
                    request.getAll(HttpHeaders.ACCESS_CONTROL_REQUEST_HEADERS),
                    response);
            response.set(
                    HttpHeaders.ACCESS_CONTROL_MAX_AGE,
                    Long.toString(cors.maxAge().toSeconds()));
        } else {
            String others = cors.expose().isEmpty() ? "" : ", " + String.join(", ", cors.expose());
            response.add(HttpHeaders.ACCESS_CONTROL_EXPOSE_HEADERS, RateLimitFields.NAMES + ", X-Request-Id" + others);
        }
    }

    private static void allow(CharSequence field, List<String> configured, List<String> asked, MultiMap response) {
        List<String> allowed = configured.isEmpty() ? asked : configured;
        if (!allowed.isEmpty()) {
            response.set(field, String.join(", ", allowed));
        }
    }
}
