package rlgateway.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import rlgateway.rules.Rate;

/** A sliding window as its definition reads: one timestamp, in microseconds, for each token spent. */
final class NaiveWindow {
    private final Counter counter;
    private final Rate rate;
    private final List<Long> spent = new ArrayList<>();

    NaiveWindow(Counter counter, Rate rate) {
        this.counter = counter;
        this.rate = rate;
    }

    Claim claim(Random random) {
        return new Claim.Tokens(counter, rate, 1 + random.nextLong(Math.min(3, rate.limit())));
    }

    void check(Standing standing, boolean allowed, long now, String context) {
        long cost = ((Claim.Tokens) standing.claim()).cost();
        long lateness = rate.windowMillis() * 1000 / 32;
        if (standing.denied()) {
            assertThat(left(now - lateness)).as("too late, " + context).isLessThan(cost);
            long retryAt = now + standing.retryMillis() * 1000;
            assertThat(left(retryAt)).as("retry too early, " + context).isGreaterThanOrEqualTo(cost);
            assertThat(left(retryAt - 1000 - lateness))
                    .as("retry too late, " + context)
                    .isLessThan(cost);
        } else {
            assertThat(left(now)).as("over the limit, " + context).isGreaterThanOrEqualTo(cost);
        }
        for (int token = 0; allowed && token < cost; token++) {
            spent.add(now);
        }
        assertThat(standing.remaining()).as(context).isBetween(left(now - lateness), left(now));
    }

    private long left(long at) {
        return rate.limit()
                - spent.stream()
                        .filter(time -> at < time + rate.windowMillis() * 1000)
                        .count();
    }
}
