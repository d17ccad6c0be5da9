package rlgateway.engine.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import rlgateway.engine.Claim;
import rlgateway.engine.Counter;
import rlgateway.rules.Key;
import rlgateway.rules.Tracker;
import rlgateway.rules.settings.RedisSettings;

/**
 * Names the keys in the store. This is a released format, described in runbook/redis.md: a change to it, or to a value
 * that the script writes, needs a new {@link #VERSION}. One worker uses an instance.
 */
final class Layout {
    static final int VERSION = 1;

    /** Their hash slots lie in the middle of each 16th of the range, so that an even cluster shares them evenly. */
    static final List<String> TAGS =
            List.of("u0", "qp", "dj", "wz", "d2", "pv", "uh", "iy", "ly", "h9", "uv", "q6", "9s", "qn", "dt", "ha");

    static final List<Integer> SLOTS = List.of(
            511, 1535, 2562, 3603, 4607, 5640, 6658, 7692, 8697, 9721, 10749, 11773, 12793, 13824, 14845, 15876);

    /** Nobody can find a text that shares another's counter in 128 bits. */
    private static final int HASH_BYTES = 16;

    private static final Base64.Encoder BASE64 = Base64.getUrlEncoder().withoutPadding();

    private final MessageDigest sha256 = Script.digest("SHA-256");
    private final List<String> starts;
    private final boolean clustered;

    Layout(RedisSettings settings) {
        String prefix = settings.prefix();
        this.starts = TAGS.stream()
                .map(tag -> prefix + ":" + VERSION + ":{" + tag + "}:")
                .toList();
        this.clustered = settings.deployment() instanceof RedisSettings.Cluster;
    }

    /** The hash slot of each lane. Without a cluster one call takes any keys, though their names are the same. */
    List<Integer> lanes() {
        return clustered ? SLOTS : SLOTS.subList(0, 1);
    }

    StoreKey window(Counter counter, long windowMillis) {
        byte[] hash = hash(counter.key());
        String kind = counter.shadow() ? "shadow-rate:" : "rate:";
        return key(
                hash, start(hash) + kind + counter.bucket() + ":" + windowMillis + ":" + BASE64.encodeToString(hash));
    }

    StoreKey slots(Counter counter) {
        byte[] hash = hash(counter.key());
        String kind = counter.shadow() ? "shadow-slots:" : "slots:";
        return key(hash, start(hash) + kind + counter.bucket() + ":" + BASE64.encodeToString(hash));
    }

    StoreKey tracker(Tracker tracker) {
        byte[] hash = hash(new Key(List.of(tracker.name()), false));
        return key(hash, start(hash) + "tracker:" + tracker.name());
    }

    /** Names a guard's probe schedule inside its tracker's value, in few enough bits for a double. */
    long guard(Claim.Guard guard) {
        byte[] hash = hash(new Key(List.of(guard.rule(), Long.toString(guard.thresholdMillis())), guard.shadow()));
        return ByteBuffer.wrap(hash).getLong() >>> 16;
    }

    private StoreKey key(byte[] hash, String name) {
        return new StoreKey(name.getBytes(UTF_8), clustered ? tag(hash) : 0);
    }

    private String start(byte[] hash) {
        return starts.get(tag(hash));
    }

    /** The bucket has no part in the tag, so all the limits of one client are decided in one atomic call. */
    private static int tag(byte[] hash) {
        return hash[0] & (TAGS.size() - 1);
    }

    /** UTF-16 units, because a key may hold lone surrogates, which an encoder would fold together. */
    private byte[] hash(Key key) {
        int size = 1;
        for (String value : key.values()) {
            size += Integer.BYTES + value.length() * Character.BYTES;
        }
        ByteBuffer text = ByteBuffer.allocate(size).put((byte) (key.byAddress() ? 1 : 0));
        for (String value : key.values()) {
            text.putInt(value.length());
            for (int at = 0; at < value.length(); at++) {
                text.putChar(value.charAt(at));
            }
        }
        return Arrays.copyOf(sha256.digest(text.array()), HASH_BYTES);
    }
}
