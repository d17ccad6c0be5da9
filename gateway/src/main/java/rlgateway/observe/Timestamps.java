package rlgateway.observe;

import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;

/**
 * Writes times in UTC, working out each second once. For one thread. A {@code DateTimeFormatter} would load the JDK's
 * locale data for the month's name, on a worker, during the first request.
 */
final class Timestamps {
    private static final List<String> MONTHS =
            List.of("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec");

    private final LineBuffer iso = new LineBuffer();
    private final LineBuffer common = new LineBuffer();
    private long second = Long.MIN_VALUE;

    /** Like {@code 2026-03-09T14:05:09.042Z}. */
    void iso8601(long epochMillis, LineBuffer out) {
        moveTo(epochMillis / 1000);
        out.put(iso);
        out.padded(epochMillis, 3);
        out.put('Z');
    }

    /** Like {@code 09/Mar/2026:14:05:09 +0000}. */
    void commonLog(long epochMillis, LineBuffer out) {
        moveTo(epochMillis / 1000);
        out.put(common);
    }

    private void moveTo(long epochSecond) {
        if (epochSecond == second) {
            return;
        }
        second = epochSecond;
        LocalDateTime time = LocalDateTime.ofEpochSecond(epochSecond, 0, ZoneOffset.UTC);

        iso.cutTo(0);
        part(iso, time.getYear(), 4, '-');
        part(iso, time.getMonthValue(), 2, '-');
        part(iso, time.getDayOfMonth(), 2, 'T');
        timeOfDay(iso, time, '.');

        common.cutTo(0);
        part(common, time.getDayOfMonth(), 2, '/');
        common.text(MONTHS.get(time.getMonthValue() - 1), Escape.NGINX);
        common.put('/');
        part(common, time.getYear(), 4, ':');
        timeOfDay(common, time, ' ');
        common.text("+0000", Escape.NGINX);
    }

    private static void timeOfDay(LineBuffer out, LocalDateTime time, char then) {
        part(out, time.getHour(), 2, ':');
        part(out, time.getMinute(), 2, ':');
        part(out, time.getSecond(), 2, then);
    }

    private static void part(LineBuffer out, int value, int digits, char then) {
        out.padded(value, digits);
        out.put(then);
    }
}
