package rlgateway.rules;

import java.util.Locale;

/** Reads the host out of a {@code Host} header or an authority. */
public final class Hosts {
    private Hosts() {}

    /** The name in lower case, without port or final dot; empty if there is none. */
    public static String nameOf(String authority) throws Refusal {
        boolean literal = authority.startsWith("[");
        int end = literal ? authority.indexOf(']') + 1 : authority.indexOf(':');
        if (end < 0) {
            end = authority.length();
        }
        if (!isPort(authority, end)) {
            throw invalid();
        }
        if (literal) {
            IpAddress address = IpAddress.parse(authority.substring(1, end - 1));
            if (address == null) {
                throw invalid();
            }
            return address.isIpv4() ? address.toString() : "[" + address + "]";
        }
        for (int at = 0; at < end; at++) {
            char letter = authority.charAt(at);
            boolean valid = letter == '.'
                    ? at > 0 && authority.charAt(at - 1) != '.'
                    : letter < 0x80
                            && (Character.isLetterOrDigit(letter) || letter == '-' || letter == '_' || letter == '~');
            if (!valid) {
                throw invalid();
            }
        }
        if (end == 0 && !authority.isEmpty()) {
            throw invalid();
        }
        return authority
                .substring(0, end > 0 && authority.charAt(end - 1) == '.' ? end - 1 : end)
                .toLowerCase(Locale.ROOT);
    }

    private static boolean isPort(String authority, int from) {
        int port = 0;
        for (int at = from + 1; at < authority.length(); at++) {
            int digit = authority.charAt(at) - '0';
            port = port * 10 + digit;
            if (digit < 0 || digit > 9 || port > 0xFFFF) {
                return false;
            }
        }
        return from == authority.length() || authority.charAt(from) == ':';
    }

    /** Whether {@code host} is {@code pattern}, or lies at any depth below a pattern that starts with {@code *.}. */
    static boolean matches(String pattern, String host) {
        if (!pattern.startsWith("*.")) {
            return pattern.equals(host);
        }
        int suffix = pattern.length() - 1;
        return host.regionMatches(host.length() - suffix, pattern, 1, suffix);
    }

    private static Refusal invalid() {
        return new Refusal(400, "The Host header is not a valid host name.");
    }
}
