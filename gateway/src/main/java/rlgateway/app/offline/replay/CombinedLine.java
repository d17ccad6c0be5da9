package rlgateway.app.offline.replay;

import java.util.HexFormat;
import java.util.List;

/**
 * Reads {@code ADDR - USER [TIME] "REQUEST" STATUS BYTES "REFERER" "AGENT"}. The last two may be missing; a third quoted
 * field is X-Forwarded-For, as in nginx's packaged format; and {@code name=value} fields may follow.
 */
final class CombinedLine {
    private static final List<String> QUOTED = List.of("http_referer", "http_user_agent", "http_x_forwarded_for");

    private final String line;
    private int at;

    private CombinedLine(String line) {
        this.line = line;
    }

    static void read(String line, LineFields fields) {
        new CombinedLine(line).readInto(fields);
    }

    private void readInto(LineFields fields) {
        // The user's name is the client's text and may hold brackets, but never a bare quote.
        int timeEnd = line.indexOf("] \"");
        int timeStart = line.lastIndexOf('[', timeEnd);
        if (timeStart < 0) {
            return;
        }
        fields.put("remote_addr", value());
        String time = line.substring(timeStart + 1, timeEnd);
        fields.put(time.startsWith("-", 4) ? "time_iso8601" : "time_local", time);
        at = timeEnd + 2;
        fields.put("request", value());
        fields.put("status", value());
        value();
        for (int quoted = 0; line.startsWith("\"", at); quoted++) {
            fields.put(quoted < QUOTED.size() ? QUOTED.get(quoted) : "", value());
        }
        while (at < line.length()) {
            int start = at;
            while (at < line.length() && line.charAt(at) != '=' && line.charAt(at) != ' ' && line.charAt(at) != '"') {
                at++;
            }
            String name = line.startsWith("=", at) ? line.substring(start, at++) : "";
            fields.put(name, value());
        }
    }

    /** Takes a word or a quoted text, and the space after it. */
    private String value() {
        if (at >= line.length()) {
            return "";
        }
        boolean quoted = line.charAt(at) == '"';
        int start = quoted ? at + 1 : at;
        int end = line.indexOf(quoted ? '"' : ' ', start);
        while (quoted && end > 0 && isEscaped(end, start)) {
            end = line.indexOf('"', end + 1);
        }
        end = end < 0 ? line.length() : end;
        at = end + (quoted && line.startsWith(" ", end + 1) ? 2 : 1);
        String value = line.substring(start, end);
        return value.indexOf('\\') < 0 ? value : unescape(value);
    }

    private boolean isEscaped(int quote, int start) {
        int before = quote;
        while (before > start && line.charAt(before - 1) == '\\') {
            before--;
        }
        return (quote - before) % 2 == 1;
    }

    /** nginx writes {@code \xHH}; Apache also puts a backslash before a quote or a backslash. */
    private static String unescape(String value) {
        StringBuilder octets = new StringBuilder(value.length());
        int from = 0;
        while (from < value.length()) {
            if (value.startsWith("\\x", from)
                    && from + 4 <= value.length()
                    && HexFormat.isHexDigit(value.charAt(from + 2))
                    && HexFormat.isHexDigit(value.charAt(from + 3))) {
                octets.append((char) HexFormat.fromHexDigits(value, from + 2, from + 4));
                from += 4;
            } else {
                from += value.startsWith("\\\"", from) || value.startsWith("\\\\", from) ? 1 : 0;
                octets.append(value.charAt(from++));
            }
        }
        return octets.toString();
    }
}
