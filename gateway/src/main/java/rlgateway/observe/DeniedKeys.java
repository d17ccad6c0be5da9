package rlgateway.observe;

import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.BiConsumer;
import rlgateway.observe.Metrics.DeniedKey;
import rlgateway.rules.Bucket;
import rlgateway.rules.Key;
import rlgateway.rules.Location;
import rlgateway.rules.Request;

/**
 * Finds the keys that one worker denies most, in fixed memory and time. A key may live in one of a few places. When they
 * are taken, it wears down the weakest holder by one and takes its place at zero, so a flood of keys that come once
 * displaces only its own kind.
 */
final class DeniedKeys {
    private static final int SETS = 64;
    private static final int PLACES = 4;
    private static final long MINUTE_MILLIS = 60_000;

    private final long salt;
    private final KeyMask mask;
    private volatile Minute current = new Minute(0);
    private volatile Minute previous = current;

    private static final class Minute {
        final long number;
        final AtomicReferenceArray<Entry> entries = new AtomicReferenceArray<>(SETS * PLACES);

        Minute(long number) {
            this.number = number;
        }
    }

    /** It keeps no credential, only what may be shown. */
    private static final class Entry {
        final long id;
        final DeniedKey first;
        final AtomicLong count = new AtomicLong(1);
        long strength = 1;

        Entry(long id, DeniedKey first) {
            this.id = id;
            this.first = first;
        }
    }

    /** @param salt secret, and the same on every worker */
    DeniedKeys(long salt) {
        this.salt = salt;
        this.mask = new KeyMask(salt);
    }

    /** Guards have no key, and are passed over. */
    void count(String rule, boolean shadow, Request request, long epochMillis) {
        Location location = request.location();
        List<Bucket> buckets =
                location == null ? List.of() : location.protection().buckets();
        for (Bucket bucket : buckets) {
            if (bucket.name().equals(rule)) {
                Key key = bucket.key().key(request);
                count(bucket, shadow, key == null ? Key.addressOf(request) : key, minuteOf(epochMillis));
                return;
            }
        }
    }

    private Minute minuteOf(long epochMillis) {
        Minute minute = current;
        if (minute.number != epochMillis / MINUTE_MILLIS) {
            Minute next = new Minute(epochMillis / MINUTE_MILLIS);
            current = next;
            previous = minute;
            return next;
        }
        return minute;
    }

    private void count(Bucket bucket, boolean shadow, Key key, Minute minute) {
        long id = idOf(bucket.name(), shadow, key);
        int first = (int) ((id >>> 32) % SETS) * PLACES;
        int weakest = first;
        long leastStrength = Long.MAX_VALUE;
        for (int place = first; place < first + PLACES; place++) {
            Entry entry = minute.entries.getPlain(place);
            if (entry != null && entry.id == id) {
                entry.strength++;
                entry.count.setOpaque(entry.count.getPlain() + 1);
                return;
            }
            long strength = entry == null ? -1 : entry.strength;
            if (strength < leastStrength) {
                leastStrength = strength;
                weakest = place;
            }
        }
        if (leastStrength > 0) {
            minute.entries.getPlain(weakest).strength--;
        } else {
            DeniedKey shown = new DeniedKey(bucket.name(), shadow, mask.show(bucket.key(), key), 1);
            minute.entries.setRelease(weakest, new Entry(id, shown));
        }
    }

    private long idOf(String rule, boolean shadow, Key key) {
        long id = mix(mix(salt, rule.hashCode()), (shadow ? 2 : 0) | (key.byAddress() ? 1 : 0));
        for (String value : key.values()) {
            id = mix(id, value.length());
            for (int at = 0; at < value.length(); at++) {
                id = mix(id, value.charAt(at));
            }
        }
        return id;
    }

    private static long mix(long hash, int more) {
        return (Long.rotateLeft(hash, 23) ^ more) * 0x9E3779B97F4A7C15L;
    }

    /** Gives each key of this minute and the last with an ID that is the same on every worker. Any thread may call. */
    void forEach(long nowEpochMillis, BiConsumer<Long, DeniedKey> action) {
        Minute earlier = previous;
        Minute later = current;
        for (Minute minute : earlier.equals(later) ? List.of(later) : List.of(earlier, later)) {
            long age = nowEpochMillis / MINUTE_MILLIS - minute.number;
            for (int place = 0; place < SETS * PLACES && age <= 1; place++) {
                Entry entry = minute.entries.getAcquire(place);
                if (entry != null) {
                    DeniedKey key = entry.first;
                    action.accept(
                            entry.id, new DeniedKey(key.rule(), key.shadow(), key.key(), entry.count.getOpaque()));
                }
            }
        }
    }
}
