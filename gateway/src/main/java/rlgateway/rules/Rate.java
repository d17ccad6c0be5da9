package rlgateway.rules;

/** Never more than {@code limit} tokens in any span of {@code windowMillis}. */
public record Rate(long limit, long windowMillis) {
    /** In the spelling of the configuration, such as {@code 5/15min}. */
    @Override
    public String toString() {
        long[] millis = {86_400_000, 3_600_000, 60_000, 1000, 1};
        String[] units = {"d", "h", "min", "s", "ms"};
        int unit = 0;
        while (windowMillis % millis[unit] != 0) {
            unit++;
        }
        long count = windowMillis / millis[unit];
        return limit + "/" + (count == 1 ? "" : Long.toString(count)) + units[unit];
    }
}
