package rlgateway.client;

import java.time.Duration;

/**
 * When a request is sent again, and how long it may take. Round 0 is the first send; each replay opens another round.
 *
 * @param unit the time unit of all the rest, in whole milliseconds
 * @param replays how often the request is sent again while nobody answers, 0 to 65535
 * @param gap how many units each round lasts
 * @param finalWait the units of listening after the last round
 * @param completion whether a decided request goes once more to the servers not heard from, to keep their state alike
 */
public record RequestPolicy(Duration unit, int replays, Gap gap, int finalWait, boolean completion) {
    /** The horizon travels as a u32 of milliseconds. */
    private static final long LONGEST_HORIZON_MILLIS = 0xFFFF_FFFFL;

    public static final Duration DEFAULT_UNIT = Duration.ofMillis(20);
    public static final RequestPolicy DEFAULT = standard(DEFAULT_UNIT);

    /** Round k + 1 lasts {@code min(round k * factor + step, max)} units. Use the three factories. */
    public record Gap(int first, int step, int factor, int max) {
        public Gap {
            require(first >= 1, "the first gap must be at least 1");
            require(max >= first, "the largest gap must be at least the first");
            require(step >= 0 && factor >= 1, "gaps cannot shrink");
        }

        public static Gap fixed(int units) {
            return new Gap(units, 0, 1, units);
        }

        public static Gap linear(int first, int step, int max) {
            require(step >= 1, "the step of a linear gap must be at least 1");
            return new Gap(first, step, 1, max);
        }

        public static Gap exponential(int first, int factor, int max) {
            require(factor >= 2, "the factor of an exponential gap must be at least 2");
            return new Gap(first, 0, factor, max);
        }

        /** The length of the round after one of this length. */
        public int after(int units) {
            return (int) Math.min((long) units * factor + step, max);
        }
    }

    public RequestPolicy {
        require(
                unit.toMillis() >= 1 && unit.toNanosPart() % 1_000_000 == 0,
                "the unit must be whole milliseconds, at least 1");
        require(replays >= 0 && replays <= 65535, "replays must be from 0 to 65535");
        require(finalWait >= 0, "the final wait cannot be negative");
        require(
                units(replays, gap, finalWait) <= LONGEST_HORIZON_MILLIS / unit.toMillis(),
                "the policy's horizon is too long for the protocol; shorten the unit or the gaps");
    }

    /** Send, replay once after a unit, and listen for one unit after that round: a horizon of three units. */
    public static RequestPolicy standard(Duration unit) {
        return new RequestPolicy(unit, 1, Gap.fixed(1), 1, true);
    }

    /** Send once and wait one unit. */
    public static RequestPolicy singleRound(Duration unit) {
        return new RequestPolicy(unit, 0, Gap.fixed(1), 0, false);
    }

    /** The longest wait for a result, which is also how long servers remember a request in order to charge it once. */
    public Duration horizon() {
        return unit.multipliedBy(units(replays, gap, finalWait));
    }

    private static long units(int replays, Gap gap, int finalWait) {
        long total = finalWait;
        int units = gap.first();
        for (int round = 0; round <= replays; round++) {
            total += units;
            units = gap.after(units);
        }
        return total;
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
