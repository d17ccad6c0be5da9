package rlgateway.rules;

import java.net.URI;
import java.util.Locale;

/** The variables with a fixed name. */
public enum RequestVariable implements Variable {
    REMOTE_ADDR,
    HOST,
    URI,
    REQUEST_URI,
    REQUEST_METHOD,
    SCHEME,
    LOCATION,
    BEARER_TOKEN;

    private static final Variable AUTHORIZATION = new HeaderVariable("authorization");
    private static final String BEARER = "bearer";

    @Override
    public String variableName() {
        return name().toLowerCase(Locale.ROOT);
    }

    @Override
    public String value(Request request) {
        Location location = request.location();
        return switch (this) {
            case REMOTE_ADDR -> request.client().toString();
            case HOST -> request.host();
            case URI ->
                request.target().path(location != null && location.selector().caseSensitive());
            case REQUEST_URI -> Octets.toText(request.target().sent());
            case REQUEST_METHOD -> request.method();
            case SCHEME -> request.scheme();
            case LOCATION -> location == null ? "" : location.name();
            case BEARER_TOKEN -> bearerToken(AUTHORIZATION.value(request));
        };
    }

    @Override
    public String keyValue(Request request) {
        return switch (this) {
            case REMOTE_ADDR -> request.clientKey();
            case REQUEST_URI ->
                URI.value(request)
                        + Octets.toText(Octets.unescape(request.target().query()));
            case REQUEST_METHOD -> request.method().toUpperCase(Locale.ROOT);
            default -> value(request);
        };
    }

    @Override
    public String nginxValue(Request request) {
        return this == URI
                ? Octets.toText(Octets.unescape(request.target().rawPath())).replaceAll("//+", "/")
                : value(request);
    }

    private static String bearerToken(String credentials) {
        boolean bearer = credentials.length() > BEARER.length()
                && credentials.regionMatches(true, 0, BEARER, 0, BEARER.length())
                && credentials.charAt(BEARER.length()) <= ' ';
        return bearer ? credentials.substring(BEARER.length()).trim() : "";
    }
}
