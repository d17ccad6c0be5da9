package rlgateway.app.offline;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import rlgateway.rules.IpAddress;
import rlgateway.rules.Octets;

/**
 * A request as it would arrive. Its text is octets, as on the wire.
 *
 * @param claims those of a token that is taken as verified; null to verify the bearer token, if there is one
 */
public record Visit(
        String method,
        String scheme,
        String authority,
        String target,
        List<Map.Entry<String, String>> headers,
        IpAddress peer,
        @Nullable Map<String, String> claims) {
    public static final String DEFAULT_HOST = "localhost";
    public static final String DEFAULT_PEER = "127.0.0.1";

    private static final Pattern URL_PARTS = Pattern.compile("(?i)(?:(https?)://)?([^/?]*)(.*)", Pattern.DOTALL);
    private static final Pattern HEADER = Pattern.compile("([\\w!#$%&'*+.^`|~-]+):(.*)");

    /**
     * A request as an operator types it.
     *
     * @param url a URL, or a path alone
     * @param headers each as {@code Name: value}
     * @throws IllegalArgumentException with a message for the operator
     */
    public static Visit typed(
            String method, String url, List<String> headers, String peer, Map<String, String> claims) {
        Matcher parts = URL_PARTS.matcher(Octets.fromText(url));
        IpAddress address = IpAddress.parse(peer);
        if (!method.matches("[A-Za-z][A-Za-z_-]*")) {
            throw new IllegalArgumentException("the method is not a word; write one such as GET");
        }
        if (!parts.matches() || url.isEmpty() || (parts.group(1) == null && url.matches("\\w+://.*"))) {
            throw new IllegalArgumentException("the URL is not one; write /path or http://host/path");
        }
        if (address == null) {
            throw new IllegalArgumentException("from is not an IP address; write one such as 203.0.113.9");
        }
        List<Map.Entry<String, String>> lines =
                headers.stream().map(Visit::header).toList();
        String authority = lines.stream()
                .filter(line -> line.getKey().equalsIgnoreCase("Host"))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(parts.group(2).isEmpty() ? DEFAULT_HOST : parts.group(2));
        return new Visit(
                method.toUpperCase(Locale.ROOT),
                requireNonNullElse(parts.group(1), "http").toLowerCase(Locale.ROOT),
                authority,
                parts.group(3).startsWith("/") ? parts.group(3) : "/" + parts.group(3),
                lines,
                address,
                claims.isEmpty() ? null : claims);
    }

    private static Map.Entry<String, String> header(String text) {
        Matcher header = HEADER.matcher(text);
        if (!header.matches()) {
            throw new IllegalArgumentException("a header has no name and colon; write it as \"Name: value\"");
        }
        return Map.entry(header.group(1), Octets.fromText(header.group(2).strip()));
    }
}
