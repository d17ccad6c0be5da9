package rlgateway.config;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import rlgateway.rules.Rate;

/** Readers of durations, rates and sizes. Each throws a {@link Mistake}. */
public final class Quantities {
    /** Far above any real limit, and sums of such numbers stay exact in a double, which is all that Redis has. */
    static final long MOST_TOKENS = 1_000_000_000_000L;

    private static final long DAY = 86_400_000;
    private static final long LONGEST_MILLIS = 366 * DAY;
    private static final String NUMBER = "-?[0-9]{1,15}(?:\\.[0-9]{1,6})?";
    private static final Pattern AMOUNT = Pattern.compile("(" + NUMBER + ")? ?([a-z]*)");
    private static final Pattern RATE =
            Pattern.compile("(" + NUMBER + ") ?(?:r|reqs?|requests?)? ?(?:(?:/|per ) ?(.*))?");

    private Quantities() {}

    /** The milliseconds in a duration such as {@code 1.5s}; -1 if the text is none. */
    public static long millisOf(String text) {
        Matcher amount = AMOUNT.matcher(plain(text));
        return amount.matches() && amount.group(1) != null ? scale(amount.group(1), millisIn(amount.group(2))) : -1;
    }

    /** At least a millisecond. */
    static Duration duration(Setting setting) {
        Duration duration = durationOrZero(setting);
        if (duration.isZero()) {
            throw new Mistake("is zero; write at least 1ms");
        }
        return duration;
    }

    static Duration durationOrZero(Setting setting) {
        String text = plain(setting.text());
        long millis = millisOf(text);
        if (text.matches("[0-9]{1,9}")) {
            throw new Mistake("has no unit; write " + text + "s or " + text + "ms");
        }
        if (text.matches("[0-9].*")) {
            refuseUnknownUnit(text, "write a duration such as 250ms, 30s, 5min, 2h or 1d");
        }
        if (millis < 0 || millis > LONGEST_MILLIS) {
            throw new Mistake("is not a duration of whole milliseconds up to 366d; write one such as 250ms, 30s, 5min,"
                    + " 2h or 1d");
        }
        return Duration.ofMillis(millis);
    }

    static Rate rate(Setting setting) {
        Matcher rate = RATE.matcher(plain(setting.text()));
        if (!rate.matches()) {
            throw new Mistake("is not a rate; write one such as \"100/s\", \"1000/min\" or \"5/15min\"");
        }
        BigDecimal limit = new BigDecimal(rate.group(1)).stripTrailingZeros();
        if (limit.signum() <= 0 || limit.compareTo(BigDecimal.valueOf(MOST_TOKENS)) > 0) {
            throw new Mistake("the limit is not from 1 to " + MOST_TOKENS
                    + "; write a rate such as \"1/s\", or off for no limit");
        }
        if (rate.group(2) == null) {
            throw new Mistake(
                    "has no window; write \"" + wholeRate(limit, 1000) + "\" or \"" + wholeRate(limit, 60_000) + "\"");
        }
        refuseUnknownUnit(rate.group(2), "use ms, s, min, h or d, as in \"100/s\", \"5/15min\" or \"10000/30d\"");
        long unit = millisIn(rate.group(2));
        long window = unit > 0 ? unit : millisOf(rate.group(2));
        if (window < 1 || window > LONGEST_MILLIS) {
            throw new Mistake("the window is not from 1ms to 366d in ms, s, min, h or d; write a rate such as"
                    + " \"100/s\", \"5/15min\" or \"10000/30d\"");
        }
        if (limit.scale() > 0) {
            throw new Mistake("the limit is not a whole number; write \"" + wholeRate(limit, window) + "\"");
        }
        return new Rate(limit.longValueExact(), window);
    }

    private static void refuseUnknownUnit(String time, String advice) {
        Matcher amount = AMOUNT.matcher(time);
        if (amount.matches() && amount.group(2).matches("[a-z]{1,12}") && millisIn(amount.group(2)) == 0) {
            throw new Mistake("has the unknown unit \"" + amount.group(2) + "\"; " + advice);
        }
    }

    /** The same pace in whole tokens. */
    private static Rate wholeRate(BigDecimal limit, long windowMillis) {
        BigInteger windows = BigInteger.TEN.pow(Math.max(0, limit.scale()));
        BigInteger tokens = limit.multiply(new BigDecimal(windows)).toBigInteger();
        BigInteger common = tokens.gcd(windows);
        return new Rate(
                tokens.divide(common).longValue(), windows.divide(common).longValue() * windowMillis);
    }

    /** In bytes. */
    static Function<Setting, Long> size(long least, long most) {
        return setting -> {
            Matcher amount = AMOUNT.matcher(plain(setting.text()));
            long bytes =
                    amount.matches() && amount.group(1) != null ? scale(amount.group(1), bytesIn(amount.group(2))) : -1;
            if (bytes < 0) {
                throw new Mistake("is not a size with a unit; write one such as 512B, 32KiB or 10MiB");
            }
            if (bytes < least || bytes > most) {
                throw new Mistake("is out of range; write a size from " + least + "B to " + most + "B");
            }
            return bytes;
        };
    }

    /** -1 unless the product is a whole number that is not negative. */
    private static long scale(String number, long unit) {
        BigDecimal product = new BigDecimal(number).multiply(BigDecimal.valueOf(unit));
        boolean whole = unit > 0
                && product.signum() >= 0
                && product.stripTrailingZeros().scale() <= 0;
        return whole ? product.min(BigDecimal.valueOf(Long.MAX_VALUE)).longValue() : -1;
    }

    private static long millisIn(String unit) {
        return switch (unit) {
            case "ms", "msec", "milli", "millis", "millisecond", "milliseconds" -> 1;
            case "s", "sec", "secs", "second", "seconds" -> 1000;
            case "m", "min", "mins", "minute", "minutes" -> 60_000;
            case "h", "hr", "hrs", "hour", "hours" -> 3_600_000;
            case "d", "day", "days" -> DAY;
            default -> 0;
        };
    }

    /** A letter alone is a power of two, as in nginx and HOCON. */
    private static long bytesIn(String unit) {
        return switch (unit) {
            case "b", "byte", "bytes" -> 1;
            case "k", "ki", "kib" -> 1L << 10;
            case "m", "mi", "mib" -> 1L << 20;
            case "g", "gi", "gib" -> 1L << 30;
            case "kb" -> 1000;
            case "mb" -> 1_000_000;
            case "gb" -> 1_000_000_000;
            default -> 0;
        };
    }

    private static String plain(String text) {
        return text.replaceAll("[\\h\\v]+", " ").strip().toLowerCase(Locale.ROOT);
    }
}
