package rlgateway.app.offline.replay;

import static java.util.Objects.requireNonNull;

import io.netty.util.collection.LongObjectHashMap;
import io.vertx.core.json.JsonObject;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import rlgateway.engine.Counter;
import rlgateway.observe.KeyMask;
import rlgateway.rules.Key;
import rlgateway.rules.Template;

/**
 * The highest use that each key has reached. The heaviest key is exact. Beyond {@link #MOST_KEYS} the percentiles come
 * from an even sample: the keys whose hash ends in enough zeros.
 */
final class KeyPeaks {
    static final int MOST_KEYS = 100_000;

    private final Template template;
    private final LongObjectHashMap<long[]> sample = new LongObjectHashMap<>();
    private final LongConsumer mix = this::mix;
    private int zeros;
    private long hash;
    private long highest;
    private @Nullable Key heaviest;

    KeyPeaks(Template template) {
        this.template = template;
    }

    void add(Counter counter, long use) {
        if (use > highest) {
            highest = use;
            heaviest = counter.key();
        }
        hash = 0;
        counter.encode(mix);
        if (!isSampled(hash)) {
            return;
        }
        long[] peak = sample.get(hash);
        if (peak != null) {
            peak[0] = Math.max(peak[0], use);
            return;
        }
        sample.put(hash, new long[] {use});
        if (sample.size() > MOST_KEYS) {
            zeros++;
            sample.keySet().stream().filter(key -> !isSampled(key)).toList().forEach(sample::remove);
        }
    }

    private boolean isSampled(long key) {
        return Long.numberOfTrailingZeros(key) >= zeros;
    }

    private void mix(long word) {
        long mixed = (hash ^ word) * 0x9E3779B97F4A7C15L;
        mixed = (mixed ^ mixed >>> 32) * 0xD6E8FEB86659FD93L;
        hash = mixed ^ mixed >>> 32;
    }

    JsonObject report(KeyMask mask) {
        long[] peaks =
                sample.values().stream().mapToLong(peak -> peak[0]).sorted().toArray();
        return JsonObject.of(
                "keys",
                (long) peaks.length << zeros,
                "sampled",
                zeros > 0,
                "median",
                percentile(peaks, 50),
                "p99",
                percentile(peaks, 99),
                "max",
                highest,
                "heaviest_key",
                mask.show(template, requireNonNull(heaviest)));
    }

    /** The least peak that this share of the keys stays within. */
    private static long percentile(long[] sorted, int percent) {
        return sorted.length == 0 ? 0 : sorted[(sorted.length * percent + 99) / 100 - 1];
    }
}
