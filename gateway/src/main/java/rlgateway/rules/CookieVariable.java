package rlgateway.rules;

import java.util.Map;

/** {@code $cookie_NAME}. Its name is read as nginx reads it, in any case. */
public record CookieVariable(String cookie) implements Variable {
    @Override
    public String variableName() {
        return "cookie_" + cookie;
    }

    /** Without quotes and escapes, which web frameworks remove too. */
    @Override
    public String value(Request request) {
        String raw = find(request);
        boolean quoted = raw.length() > 1 && raw.startsWith("\"") && raw.endsWith("\"");
        return Octets.toText(Octets.unescape(quoted ? raw.substring(1, raw.length() - 1) : raw));
    }

    @Override
    public String nginxValue(Request request) {
        return Octets.toText(find(request));
    }

    private String find(Request request) {
        String value = null;
        for (Map.Entry<String, String> line : request.headers()) {
            if (!line.getKey().equalsIgnoreCase("cookie")) {
                continue;
            }
            for (String pair : line.getValue().split(";", -1)) {
                int equals = pair.indexOf('=');
                if (equals > 0
                        && Octets.unescape(pair.substring(0, equals).trim()).equalsIgnoreCase(cookie)) {
                    value = request.first(value, pair.substring(equals + 1).trim(), "The cookie " + cookie);
                }
            }
        }
        return value == null ? "" : value;
    }
}
