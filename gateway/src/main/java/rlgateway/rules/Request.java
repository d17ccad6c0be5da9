package rlgateway.rules;

import com.google.re2j.Matcher;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the rules know of one request, live, logged or imagined. One thread uses it at a time. */
public final class Request {
    private final String method;
    private final String scheme;
    private final String host;
    private final Target target;
    private final Iterable<Map.Entry<String, String>> headers;
    private final IpAddress client;
    private final int ipv6Prefix;

    private @Nullable Map<String, String> claims;
    private @Nullable Location location;
    private @Nullable Matcher groups;
    private @Nullable Map<String, String> lookedUp;
    private @Nullable String repeated;

    /**
     * @param host as {@link Hosts#nameOf} gives it
     * @param headers every header line, as octets
     * @param peer the other end of the connection
     */
    public Request(
            String method,
            String scheme,
            String host,
            Target target,
            Iterable<Map.Entry<String, String>> headers,
            IpAddress peer,
            ClientAddressing addressing) {
        this.method = method;
        this.scheme = scheme;
        this.host = host;
        this.target = target;
        this.headers = headers;
        this.client = addressing.client(peer, headers);
        this.ipv6Prefix = addressing.ipv6Prefix();
    }

    public String method() {
        return method;
    }

    public String scheme() {
        return scheme;
    }

    public String host() {
        return host;
    }

    public Target target() {
        return target;
    }

    public Iterable<Map.Entry<String, String>> headers() {
        return headers;
    }

    public IpAddress client() {
        return client;
    }

    public String clientKey() {
        return client.asKey(ipv6Prefix);
    }

    /** The claims of the bearer token; null unless it was verified. */
    public @Nullable Map<String, String> claims() {
        return claims;
    }

    public void verified(@Nullable Map<String, String> claims) {
        this.claims = claims;
    }

    /** The location that matched; null before matching, and if none did. */
    public @Nullable Location location() {
        return location;
    }

    void matchedBy(@Nullable Location location) {
        this.location = location;
        this.groups = null;
    }

    /**
     * Refuses the request if a variable read so far had several values, since the backend may believe another one than
     * the rules did. Call it after reading keys and tables, and before what must never fail: labels and shadow rules.
     */
    public void refuseIfAmbiguous() throws Refusal {
        if (repeated != null) {
            throw new Refusal(400, repeated + " is repeated with different values.");
        }
    }

    /** Picks the first of the values that {@code source} has in this request, and notes if they differ. */
    String first(@Nullable String earlier, String value, String source) {
        if (earlier == null) {
            return value;
        }
        if (!earlier.equals(value)) {
            repeated = source;
        }
        return earlier;
    }

    String group(String name) {
        if (location == null
                || !(location.selector().path() instanceof PathRule.Regex regex)
                || !regex.groupNames().contains(name)) {
            return "";
        }
        if (groups == null) {
            groups = regex.find(target, location.selector().caseSensitive());
        }
        return groups == null ? "" : Objects.requireNonNullElse(groups.group(name), "");
    }

    /** Looks a variable up at most once. */
    String lookUp(String name, Table<String> table) {
        if (lookedUp == null) {
            lookedUp = new HashMap<>(8);
        }
        Map<String, String> known = lookedUp;
        String value = known.get(name);
        if (value == null) {
            value = table.valueFor(this);
            known.put(name, value);
        }
        return value;
    }
}
