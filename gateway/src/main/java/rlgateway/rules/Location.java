package rlgateway.rules;

import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One entry of {@code locations}, with {@code defaults} applied.
 *
 * @param name as configured, or made from the selector; no two locations share one
 * @param origin {@code FILE:LINE}
 */
public record Location(
        String name,
        String origin,
        Selector selector,
        Access access,
        Protection protection,
        Action action,
        Presentation presentation) {

    /** Why a location does not take a request. */
    public enum Mismatch {
        HOST,
        METHOD,
        PATH,
        /** The path matches only leniently, and the location restricts nothing. */
        SPELLING,
        WHEN
    }

    /** Null if this location takes the request. Use {@link Locations#match} to settle which one does. */
    public @Nullable Mismatch mismatch(Request request) {
        if (!takesHost(request.host())) {
            return Mismatch.HOST;
        }
        if (!takesMethod(request)) {
            return Mismatch.METHOD;
        }
        if (!selector.path().matches(request.target(), selector.caseSensitive())) {
            return Mismatch.PATH;
        }
        if (!restricts() && !selector.path().speltPlainly(request.target())) {
            return Mismatch.SPELLING;
        }
        request.matchedBy(this);
        return Condition.allHold(selector.when(), request) ? null : Mismatch.WHEN;
    }

    /** A location that restricts nothing is an exemption, which lenient matching must not widen. */
    public boolean restricts() {
        return protection.restricts()
                || access.restricts()
                || (action instanceof Action.Respond respond && respond.reply().status() >= 400);
    }

    private boolean takesHost(String host) {
        for (String pattern : selector.hosts()) {
            if (Hosts.matches(pattern, host)) {
                return true;
            }
        }
        return selector.hosts().isEmpty();
    }

    private boolean takesMethod(Request request) {
        Set<String> methods = selector.methods();
        if (methods.isEmpty() || methods.contains(request.method())) {
            return true;
        }
        // A preflight asks on behalf of the request to come, and is answered by that request's location.
        String intended = presentation.cors() == null ? null : preflightMethod(request);
        return intended != null
                ? methods.contains(intended)
                : restricts() && methods.contains(request.method().toUpperCase(Locale.ROOT));
    }

    /** Whether this location answers the request as a CORS preflight, before access and admission. */
    public boolean isPreflight(Request request) {
        return presentation.cors() != null && preflightMethod(request) != null;
    }

    private static @Nullable String preflightMethod(Request request) {
        if (request.method().equals("OPTIONS")) {
            for (Map.Entry<String, String> line : request.headers()) {
                if (line.getKey().equalsIgnoreCase("access-control-request-method")) {
                    return line.getValue();
                }
            }
        }
        return null;
    }

    /** Refuses a request that may not use this location, or that is ambiguous in what has been read of it. */
    public void checkAccess(Request request) throws Refusal {
        access.check(request);
        if (action instanceof Action.Forward forward) {
            // The backend trusts what a table puts into a header, so that must be beyond doubt too.
            for (HeaderSetting header : forward.requestHeaders()) {
                for (Variable variable : header.value().variables()) {
                    if (variable instanceof Variable.Defined) {
                        variable.value(request);
                    }
                }
            }
        }
        request.refuseIfAmbiguous();
    }
}
