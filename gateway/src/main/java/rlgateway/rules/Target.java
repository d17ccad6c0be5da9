package rlgateway.rules;

import org.jspecify.annotations.Nullable;

/**
 * A request target, both as the upstream gets it and as locations see it.
 *
 * @param sent the target as the client sent it, in origin form
 * @param authority the host of an absolute-form target, which overrides the Host header
 * @param rawPath the path as sent, with plain dot segments resolved
 * @param query what follows the question mark, with the mark; or empty
 * @param path the one spelling of the path: decoded, slashes merged, without parameters or a final slash
 * @param foldedPath {@code path} without regard to case
 */
public record Target(
        String sent, @Nullable String authority, String rawPath, String query, String path, String foldedPath) {
    /** As {@link #parse(String)}, but refuses a request line whose method and target the gateway does not serve. */
    public static Target of(String method, String target) throws Refusal {
        if (method.equals("CONNECT")) {
            throw new Refusal(405, "The gateway opens no tunnels on CONNECT.");
        }
        Target parsed = parse(target);
        if (parsed.isWholeServer() && !method.equals("OPTIONS")) {
            throw new Refusal(400, "Only OPTIONS takes * as its target.");
        }
        return parsed;
    }

    /** @param target the octets of the request line's target */
    public static Target parse(String target) throws Refusal {
        if (target.startsWith("/")) {
            return parse(target, null);
        }
        if (target.equals("*")) {
            return new Target(target, null, target, "", "/", "/");
        }
        int start = target.indexOf("://") + 3;
        if (!target.regionMatches(true, 0, "http://", 0, 7) && !target.regionMatches(true, 0, "https://", 0, 8)) {
            throw new Refusal(400, "The request target does not start with a slash.");
        }
        int end = start;
        while (end < target.length() && target.charAt(end) != '/' && target.charAt(end) != '?') {
            end++;
        }
        String rest = target.substring(end);
        return parse(rest.startsWith("/") ? rest : "/" + rest, target.substring(start, end));
    }

    private static Target parse(String sent, @Nullable String authority) throws Refusal {
        String target = printable(sent);
        int mark = target.indexOf('?');
        String rawPath = mark < 0 ? target : target.substring(0, mark);
        String path = rawPath;
        if (!PathSpelling.isNormal(rawPath)) {
            rawPath = PathSpelling.resolveDots(rawPath);
            path = PathSpelling.normalise(rawPath);
        }
        return new Target(
                sent, authority, rawPath, mark < 0 ? "" : target.substring(mark), path, PathSpelling.fold(path));
    }

    /** Raw non-ASCII bytes are escaped, since the upstream client would encode them a second time. */
    private static String printable(String target) throws Refusal {
        boolean ascii = true;
        for (int at = 0; at < target.length(); at++) {
            char octet = target.charAt(at);
            if (octet <= ' ' || octet == 0x7F || octet == '#') {
                throw new Refusal(400, "The request target holds a space, a control character or a #.");
            }
            ascii &= octet < 0x80;
        }
        return ascii ? target : Octets.escapeUnprintable(target);
    }

    /** Whether it is the {@code *} of an OPTIONS request, which names no path. */
    public boolean isWholeServer() {
        return sent.equals("*");
    }

    /** The target that the upstream gets. */
    public String forwarded() {
        return query.isEmpty() ? rawPath : rawPath + query;
    }

    /** The target that the upstream gets, less the segments that matched {@code prefix}. */
    public String forwardedWithout(PathRule.Prefix prefix) {
        return isWholeServer()
                ? rawPath
                : PathSpelling.dropSegments(rawPath, prefix.segments().size()) + query;
    }

    String path(boolean caseSensitive) {
        return caseSensitive ? path : foldedPath;
    }
}
