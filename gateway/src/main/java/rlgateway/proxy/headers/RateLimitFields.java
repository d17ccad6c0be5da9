package rlgateway.proxy.headers;

import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import rlgateway.engine.Claim;
import rlgateway.engine.Standing;
import rlgateway.rules.Presentation;
import rlgateway.rules.Rate;

/** Tells a client how its rate limits stand, in the form that the location asks for. */
final class RateLimitFields {
    /** Every field that a denial or any of the forms can add. */
    static final String NAMES =
            "Retry-After, RateLimit, RateLimit-Policy, X-RateLimit-Limit, X-RateLimit-Remaining, X-RateLimit-Reset";

    private static final CharSequence POLICY = HttpHeaders.createOptimized("RateLimit-Policy");
    private static final CharSequence STANDING = HttpHeaders.createOptimized("RateLimit");

    private RateLimitFields() {}

    static void write(Presentation.RateLimitHeaders form, List<Standing> rates, MultiMap headers) {
        if (rates.isEmpty()) {
            return;
        }
        switch (form) {
            case DRAFT_12 -> writeDraft(rates, "\";a=", ";w=", headers);
            case DRAFT_10 -> writeDraft(rates, "\";r=", ";t=", headers);
            case LEGACY -> writeLegacy(rates, headers);
            case OFF -> {}
        }
    }

    /** Both fields are lists, so an upstream's own policies stay beside ours. */
    private static void writeDraft(List<Standing> rates, String remaining, String reset, MultiMap headers) {
        StringBuilder policies = new StringBuilder(48);
        StringBuilder standings = new StringBuilder(48);
        for (Standing standing : rates) {
            String opening = policies.isEmpty() ? "\"" : ", \"";
            Rate rate = rate(standing);
            long window = seconds(rate.windowMillis());
            // The field counts whole seconds: 5/100ms is told as the 50 a second that it allows.
            long quota = rate.limit() * (window * 1000 / rate.windowMillis());
            policies.append(opening)
                    .append(standing.claim().rule())
                    .append("\";q=")
                    .append(quota)
                    .append(";w=")
                    .append(window);
            standings
                    .append(opening)
                    .append(standing.claim().rule())
                    .append(remaining)
                    .append(standing.remaining())
                    .append(reset)
                    .append(resetSeconds(standing));
        }
        headers.add(POLICY, policies.toString()).add(STANDING, standings.toString());
    }

    /** This form has room for one limit: the one that denies longest, or else has least left. */
    private static void writeLegacy(List<Standing> rates, MultiMap headers) {
        Standing tightest = Collections.min(
                rates,
                Comparator.<Standing>comparingLong(
                        standing -> standing.denied() ? -1 - standing.retryMillis() : standing.remaining()));
        headers.set("X-RateLimit-Limit", Long.toString(rate(tightest).limit()))
                .set("X-RateLimit-Remaining", Long.toString(tightest.remaining()))
                .set("X-RateLimit-Reset", Long.toString(resetSeconds(tightest)));
    }

    private static Rate rate(Standing standing) {
        return ((Claim.Tokens) standing.claim()).rate();
    }

    private static long resetSeconds(Standing standing) {
        return seconds(standing.denied() ? Math.max(1, standing.retryMillis()) : standing.resetMillis());
    }

    private static long seconds(long millis) {
        return (millis + 999) / 1000;
    }
}
