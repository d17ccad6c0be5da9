package rlgateway.rules;

/** Compares header names as CGI-style backends do, to which {@code X_Api_Key} is {@code X-Api-Key}. */
public final class HeaderNames {
    private HeaderNames() {}

    public static boolean same(String one, String other) {
        if (one.length() != other.length()) {
            return false;
        }
        for (int at = 0; at < one.length(); at++) {
            if (fold(one.charAt(at)) != fold(other.charAt(at))) {
                return false;
            }
        }
        return true;
    }

    private static int fold(char letter) {
        if (letter == '_' || letter == '.') {
            return '-';
        }
        return letter >= 'A' && letter <= 'Z' ? letter + ('a' - 'A') : letter;
    }
}
