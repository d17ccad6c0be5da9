package rlgateway.app.offline.replay;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import rlgateway.app.offline.Answer;
import rlgateway.app.offline.Visit;
import rlgateway.rules.CookieVariable;
import rlgateway.rules.HeaderVariable;
import rlgateway.rules.IpAddress;
import rlgateway.rules.Octets;
import rlgateway.rules.RequestVariable;
import rlgateway.rules.Variable;

/** The fields of one line, by nginx's names, and the request that they make. It serves one line after another. */
final class LineFields {
    /** Keeps a nonsensical duration from holding a slot to the end of the log. */
    private static final long LONGEST_MILLIS = Duration.ofDays(1).toMillis();

    private static final int CLIENT_LEFT = 499;
    private static final int MOST_NAMES = 1000;

    private final String defaultHost;
    private final LogTimes times = new LogTimes();
    /** Every variable that some line has had a field for, and the header that carries it. */
    private final Map<String, String> seen = new HashMap<>();

    private List<Map.Entry<String, String>> headers = List.of();
    private @Nullable Map<String, String> claims;
    private @Nullable IpAddress peer;
    private String method = "";
    private String target = "";
    private String host = "";
    private String scheme = "";
    private long endMillis;
    private long requestMillis;
    private long upstreamMillis;
    private int status;
    private boolean reachedUpstream;
    private boolean anyFraction;
    private boolean anyDuration;
    private boolean anyHost;
    private boolean anyScheme;

    LineFields(String defaultHost) {
        this.defaultHost = defaultHost;
    }

    void clear() {
        headers = new ArrayList<>(3);
        claims = null;
        peer = null;
        method = "";
        target = "";
        host = defaultHost;
        scheme = "http";
        endMillis = -1;
        requestMillis = -1;
        upstreamMillis = -1;
        status = Answer.UNKNOWN;
        reachedUpstream = true;
    }

    /** @param value octets; empty or a dash for none */
    void put(String name, String value) {
        boolean absent = value.isEmpty() || value.equals("-");
        if (name.startsWith("http_") || name.startsWith("cookie_") || name.startsWith("jwt_")) {
            variable(name, absent ? "" : value);
        } else if (!absent) {
            field(name, value);
        }
    }

    private void field(String name, String value) {
        switch (name) {
            case "remote_addr" -> peer = IpAddress.parse(value);
            case "time_local" -> endMillis = Math.max(endMillis, times.ofLocal(value));
            case "time_iso8601" -> endMillis = Math.max(endMillis, times.ofIso(value));
            case "msec" -> endMillis = Math.max(endMillis, LogTimes.bounded(number(value, 1000)));
            case "request" -> requestLine(value);
            case "request_method" -> method = value;
            case "request_uri" -> target = value;
            case "status" -> status = (int) Math.min(number(value, 1), 1000);
            case "outcome" ->
                reachedUpstream = !value.equals("denied") && !value.equals("refused") && !value.equals("fail-close");
            case "request_ms" -> requestMillis = number(value, 1);
            case "request_time", "rt" -> requestMillis = number(value, 1000);
            case "upstream_ms" -> upstreamMillis = number(value, 1);
            case "upstream_response_time", "urt" -> upstreamMillis = number(value, 1000);
            case "host" -> {
                host = value;
                anyHost = true;
            }
            case "scheme" -> {
                scheme = value;
                anyScheme = true;
            }
            default -> {}
        }
    }

    private void variable(String name, String value) {
        String header = seen.get(name);
        if (header == null) {
            header = name.substring(name.indexOf('_') + 1);
            header = name.startsWith("http_") ? header.replace('_', '-') : header;
            if (seen.size() < MOST_NAMES) {
                seen.put(name, header);
            }
        }
        if (value.isEmpty()) {
            return;
        }
        if (name.startsWith("jwt_")) {
            claims = claims == null ? new HashMap<>() : claims;
            claims.put(header, Octets.toText(value));
        } else if (name.equals("http_host")) {
            field("host", value);
        } else {
            headers.add(
                    name.startsWith("http_") ? Map.entry(header, value) : Map.entry("cookie", header + "=" + value));
        }
    }

    private void requestLine(String line) {
        int first = line.indexOf(' ');
        int last = line.lastIndexOf(' ');
        if (first > 0 && last > first + 1 && line.startsWith("HTTP/", last + 1)) {
            method = line.substring(0, first);
            target = line.substring(first + 1, last);
        }
    }

    /** A decimal number times {@code scale}, rounded down; -1 for any other text. */
    private static long number(String text, int scale) {
        int point = text.indexOf('.');
        int whole = point < 0 ? text.length() : point;
        long number = whole > 12 ? -1 : LogTimes.digits(text, 0, whole);
        int places = scale == 1 || point < 0 ? 0 : Math.min(3, text.length() - point - 1);
        long fraction = places == 0 ? 0 : LogTimes.digits(text, point + 1, point + 1 + places);
        return number < 0 || fraction < 0 ? -1 : number * scale + fraction * (places == 1 ? 100 : places == 2 ? 10 : 1);
    }

    /** Null if the fields hold no HTTP request. Servers write a line, and its time, when the request ends. */
    @Nullable
    Logged request(int size) {
        if (peer == null || endMillis < 0 || target.isEmpty() || !isMethod(method)) {
            return null;
        }
        anyFraction |= endMillis % 1000 != 0;
        anyDuration |= requestMillis >= 0 || upstreamMillis >= 0;
        long took = Math.min(LONGEST_MILLIS, Math.max(0, requestMillis));
        long upstream = Math.min(LONGEST_MILLIS, upstreamMillis >= 0 ? upstreamMillis : took);
        boolean answered = reachedUpstream && status >= 100 && status <= 599 && status != CLIENT_LEFT;
        return new Logged(
                // Taking milliseconds off a time in whole seconds would only move it into the second before.
                endMillis - (anyFraction ? took : took / 1000 * 1000),
                new Visit(method, scheme, host, target, headers, peer, claims),
                new Answer(answered ? status : Answer.UNKNOWN, upstream, Answer.UNKNOWN),
                size);
    }

    private static boolean isMethod(String text) {
        for (int at = 0; at < text.length(); at++) {
            char letter = text.charAt(at);
            if (letter > 'z' || (!Character.isLetter(letter) && letter != '-' && letter != '_')) {
                return false;
            }
        }
        // PRI is how servers log the start of an HTTP/2 connection that they could not take.
        return !text.isEmpty() && !text.equals("PRI");
    }

    /** Whether the lines so far tell this variable's value. */
    boolean has(Variable variable) {
        String name = variable.variableName();
        if (variable == RequestVariable.HOST || name.equals("http_host")) {
            return anyHost;
        }
        if (variable == RequestVariable.BEARER_TOKEN) {
            return seen.containsKey("http_authorization");
        }
        if (variable instanceof CookieVariable) {
            return seen.containsKey(name) || seen.containsKey("http_cookie");
        }
        if (variable instanceof HeaderVariable || variable instanceof Variable.TokenClaim) {
            return seen.containsKey(name);
        }
        return variable != RequestVariable.SCHEME || anyScheme;
    }

    boolean hasDurations() {
        return anyDuration;
    }

    boolean hasFractionsOfSeconds() {
        return anyFraction;
    }
}
