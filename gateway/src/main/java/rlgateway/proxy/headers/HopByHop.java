package rlgateway.proxy.headers;

import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import rlgateway.rules.HeaderNames;

/** The header fields of one message that concern only the connection it came on. */
public final class HopByHop {
    private static final HopByHop STANDARD = new HopByHop(Set.of());

    /** In lower case. */
    private final Set<String> named;

    private HopByHop(Set<String> named) {
        this.named = named;
    }

    public static HopByHop of(MultiMap headers) {
        if (!headers.contains(HttpHeaders.CONNECTION)) {
            return STANDARD;
        }
        List<String> lines = headers.getAll(HttpHeaders.CONNECTION);
        if (lines.size() == 1 && lines.get(0).equalsIgnoreCase("keep-alive")) {
            return STANDARD;
        }
        Set<String> named = new HashSet<>();
        for (String line : lines) {
            for (String token : line.split(",", -1)) {
                named.add(token.trim().toLowerCase(Locale.ROOT));
            }
        }
        // Without its length a body would be read as the next message.
        named.remove("content-length");
        return new HopByHop(named);
    }

    /** Whether the Connection header has this option, given in lower case. */
    public boolean names(String option) {
        return named.contains(option);
    }

    public boolean contains(String name) {
        boolean always = switch (name.length()) {
            case 2 -> name.equalsIgnoreCase("te");
            case 7 -> name.equalsIgnoreCase("upgrade");
            case 10 -> name.equalsIgnoreCase("connection") || name.equalsIgnoreCase("keep-alive");
            case 14 -> name.equalsIgnoreCase("http2-settings");
            case 16 -> name.equalsIgnoreCase("proxy-connection");
            // In any spelling, since some backends frame a body by Transfer_Encoding.
            case 17 -> HeaderNames.same(name, "transfer-encoding");
            case 18 -> name.equalsIgnoreCase("proxy-authenticate");
            case 19 -> name.equalsIgnoreCase("proxy-authorization");
            default -> false;
        };
        return always || (!named.isEmpty() && named.contains(name.toLowerCase(Locale.ROOT)));
    }

    public void copyOthers(MultiMap from, MultiMap to) {
        for (Map.Entry<String, String> line : from) {
            if (!contains(line.getKey())) {
                to.add(line.getKey(), line.getValue());
            }
        }
    }
}
