package rlgateway.app.offline.replay;

import java.time.DateTimeException;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** Reads a log's times as milliseconds since 1970, or -1. Lines of one minute share a single run of the slow parser. */
final class LogTimes {
    /** 2200: any two times are then less apart than a clock of nanoseconds can hold. */
    private static final long LATEST_MILLIS = 7_258_118_400_000L;

    private final Minute local = new Minute(
            DateTimeFormatter.ofPattern("dd/MMM/uuuu:HH:mm:ss Z", Locale.ENGLISH), "10/Oct/2000:13:55:".length());
    private final Minute iso = new Minute(DateTimeFormatter.ISO_OFFSET_DATE_TIME, "2000-10-10T13:55:".length());

    /** {@code 10/Oct/2000:13:55:36 -0700}. */
    long ofLocal(String text) {
        return local.read(text);
    }

    /** {@code 2000-10-10T13:55:36.042Z}. */
    long ofIso(String text) {
        return iso.read(text);
    }

    static long bounded(long millis) {
        return millis >= 0 && millis < LATEST_MILLIS ? millis : -1;
    }

    /** -1 unless there are only digits, and some. */
    static long digits(String text, int from, int to) {
        long number = from < to && to <= text.length() ? 0 : -1;
        for (int at = from; at < to && number >= 0; at++) {
            int digit = text.charAt(at) - '0';
            number = digit < 0 || digit > 9 ? -1 : number * 10 + digit;
        }
        return number;
    }

    private static final class Minute {
        private final DateTimeFormatter format;
        private final int secondsAt;
        private String start = "-";
        private String zone = "";
        private long millis = -1;

        Minute(DateTimeFormatter format, int secondsAt) {
            this.format = format;
            this.secondsAt = secondsAt;
        }

        long read(String text) {
            long seconds = digits(text, secondsAt, secondsAt + 2);
            if (seconds < 0 || seconds > 60) {
                return -1;
            }
            int at = secondsAt + 2;
            long fraction = 0;
            if (text.startsWith(".", at)) {
                for (int worth = 100; digits(text, ++at, at + 1) >= 0; worth /= 10) {
                    fraction += (long) worth * (text.charAt(at) - '0');
                }
            }
            if (!text.startsWith(start) || text.length() - at != zone.length() || !text.endsWith(zone)) {
                start = text.substring(0, secondsAt);
                zone = text.substring(at);
                millis = parse(start + "00" + zone);
            }
            return millis < 0 ? -1 : millis + seconds * 1000 + fraction;
        }

        private long parse(String text) {
            try {
                return bounded(OffsetDateTime.parse(text, format).toInstant().toEpochMilli());
            } catch (DateTimeException e) {
                return -1;
            }
        }
    }
}
