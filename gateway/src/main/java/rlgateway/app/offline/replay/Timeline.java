package rlgateway.app.offline.replay;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;

/** Counts by period. The periods grow longer whenever there would be too many to read. */
final class Timeline {
    private static final int MOST_PERIODS = 30;
    /** Each is a multiple of the one before, so periods merge whole; the last spans any log. */
    private static final long[] PERIOD_SECONDS = {
        1, 5, 15, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, 86_400, 7 * 86_400, 28 * 86_400, 364 * 86_400, 3640 * 86_400
    };

    private static final class Period {
        long requests;
        long denied;
        long shadowDenied;

        void add(long moreRequests, long moreDenied, long moreShadowDenied) {
            requests += moreRequests;
            denied += moreDenied;
            shadowDenied += moreShadowDenied;
        }
    }

    private Map<Long, Period> byStart = new TreeMap<>();
    private int scale;

    void add(long atMillis, int denied, int shadowDenied) {
        periodOf(Math.floorDiv(atMillis, 1000)).add(1, denied, shadowDenied);
        while (byStart.size() > MOST_PERIODS) {
            Map<Long, Period> finer = byStart;
            byStart = new TreeMap<>();
            scale++;
            finer.forEach((start, period) -> periodOf(start).add(period.requests, period.denied, period.shadowDenied));
        }
    }

    private Period periodOf(long second) {
        return byStart.computeIfAbsent(second - Math.floorMod(second, periodSeconds()), unused -> new Period());
    }

    long periodSeconds() {
        return PERIOD_SECONDS[scale];
    }

    /** Periods without a request are left out. */
    JsonArray report() {
        JsonArray report = new JsonArray();
        byStart.forEach((start, period) -> report.add(JsonObject.of(
                "start", Instant.ofEpochSecond(start).toString(),
                "requests", period.requests,
                "denied", period.denied,
                "shadow_denied", period.shadowDenied)));
        return report;
    }
}
