package rlgateway.app.offline.replay;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import rlgateway.observe.KeyMask;
import rlgateway.rules.Bucket;
import rlgateway.rules.Rate;

/** The peaks of every bucket, apart for each limit that its tables give. */
final class PeakUse {
    private static final long FEW_SECONDS_MILLIS = 2000;

    /** @param limit a {@link Rate} or a {@link Bucket.InFlight} */
    private record Row(String bucket, Object limit) {}

    private final Map<Row, KeyPeaks> rows = new HashMap<>();

    KeyPeaks of(Bucket bucket, Object limit) {
        return rows.computeIfAbsent(new Row(bucket.name(), limit), unused -> new KeyPeaks(bucket.key()));
    }

    boolean hasWindowOfSeconds() {
        return rows.keySet().stream()
                .anyMatch(row -> row.limit() instanceof Rate rate && rate.windowMillis() <= FEW_SECONDS_MILLIS);
    }

    JsonArray report() {
        KeyMask mask = new KeyMask(new java.security.SecureRandom().nextLong());
        JsonArray report = new JsonArray();
        rows.entrySet().stream()
                .sorted(Comparator.comparing(
                                (Map.Entry<Row, KeyPeaks> row) -> row.getKey().bucket())
                        .thenComparing(row -> limit(row.getKey())))
                .forEach(row -> report.add(JsonObject.of("bucket", row.getKey().bucket(), "limit", limit(row.getKey()))
                        .mergeIn(row.getValue().report(mask))));
        return report;
    }

    private static String limit(Row row) {
        if (row.limit() instanceof Bucket.InFlight inFlight) {
            return (inFlight instanceof Bucket.InFlight.Fixed fixed ? Integer.toString(fixed.slots()) : "adaptive")
                    + " in flight";
        }
        return row.limit().toString();
    }
}
