package rlgateway.proxy.headers;

import io.vertx.core.MultiMap;
import java.util.HexFormat;
import java.util.List;
import rlgateway.rules.HeaderNames;
import rlgateway.rules.HeaderSetting;
import rlgateway.rules.Octets;
import rlgateway.rules.Request;

/** Applies the headers that an operator configured. */
public final class HeaderSettings {
    private HeaderSettings() {}

    public static void apply(List<HeaderSetting> settings, Request request, MultiMap headers) {
        for (HeaderSetting setting : settings) {
            // Rendered first: it may read the header that it replaces.
            String value = fieldValue(setting.value().render(request));
            headers.remove(setting.name());
            if (!value.isEmpty()) {
                headers.add(setting.name(), value);
            }
        }
    }

    /** Whether a setting replaces this header, in whichever spelling the client gave it. */
    static boolean replace(List<HeaderSetting> settings, String name) {
        for (HeaderSetting setting : settings) {
            if (HeaderNames.same(setting.name(), name)) {
                return true;
            }
        }
        return false;
    }

    /** A decoded variable can hold anything; control characters become escapes, so that it stays one value. */
    private static String fieldValue(String text) {
        String octets = Octets.fromText(text);
        StringBuilder value = new StringBuilder(octets.length());
        for (int at = 0; at < octets.length(); at++) {
            char octet = octets.charAt(at);
            if (isControl(octet)) {
                value.append('%').append(HexFormat.of().withUpperCase().toHexDigits((byte) octet));
            } else {
                value.append(octet);
            }
        }
        return value.toString().trim();
    }

    /** Whether no header value may hold this octet. */
    public static boolean isControl(char octet) {
        return (octet < ' ' && octet != '\t') || octet == 0x7F;
    }
}
