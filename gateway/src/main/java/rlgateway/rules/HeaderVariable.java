package rlgateway.rules;

import java.util.Locale;
import java.util.Map;

/** {@code $http_NAME}. */
public final class HeaderVariable implements Variable {
    private final String header;
    private final String description;
    private final boolean credentials;
    private final boolean host;

    HeaderVariable(String name) {
        this.header = name.toLowerCase(Locale.ROOT).replace('_', '-');
        this.description = "The header " + header;
        this.credentials = header.equals("authorization");
        this.host = header.equals("host");
    }

    /** In lower case, with hyphens. */
    public String header() {
        return header;
    }

    @Override
    public String variableName() {
        return "http_" + header.replace('-', '_');
    }

    @Override
    public String value(Request request) {
        String value = null;
        for (Map.Entry<String, String> line : request.headers()) {
            if (HeaderNames.same(line.getKey(), header)) {
                value = request.first(value, line.getValue().trim(), description);
            }
        }
        if (value == null) {
            // HTTP/2 carries the host outside the headers.
            return host ? request.host() : "";
        }
        return Octets.toText(value);
    }

    @Override
    public String keyValue(Request request) {
        if (host) {
            return request.host();
        }
        return credentials ? withPlainScheme(value(request)) : value(request);
    }

    /** {@code BEARER x} and {@code bearer   x} are the same credentials. */
    private static String withPlainScheme(String credentials) {
        int space = credentials.replace('\t', ' ').indexOf(' ');
        return space < 0
                ? credentials
                : credentials.substring(0, space).toLowerCase(Locale.ROOT) + " "
                        + credentials.substring(space).trim();
    }
}
