package rlgateway.engine;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import rlgateway.rules.Key;

/**
 * Names the state of one key of one bucket. Tokens are counted apart for each window, and slots apart from tokens.
 *
 * @param shadow shadow rules have counters of their own
 * @param wireName the exact name for an engine that shares state by name, if the bucket sets one
 */
public record Counter(
        String bucket, Key key, boolean shadow, @Nullable String wireName) {
    /**
     * Writes the counter as words that no other counter gives, or starts with: each text follows its length, so no
     * value can reach into the next. The wire name is left out.
     */
    public void encode(LongConsumer words) {
        List<String> values = key.values();
        words.accept((long) values.size() << 2 | (shadow ? 2 : 0) | (key.byAddress() ? 1 : 0));
        encode(bucket, words);
        for (int at = 0; at < values.size(); at++) {
            encode(values.get(at), words);
        }
    }

    private static void encode(String text, LongConsumer words) {
        long word = text.length();
        int shift = Integer.SIZE;
        for (int at = 0; at < text.length(); at++) {
            if (shift == Long.SIZE) {
                words.accept(word);
                word = 0;
                shift = 0;
            }
            word |= (long) text.charAt(at) << shift;
            shift += Character.SIZE;
        }
        words.accept(word);
    }

    /** The words of {@link #encode}, as bytes. They may hold a credential. */
    public byte[] encoded() {
        int[] words = {0};
        encode(word -> words[0]++);
        ByteBuffer bytes = ByteBuffer.allocate(words[0] * Long.BYTES);
        encode(bytes::putLong);
        return bytes.array();
    }

    @Override
    public String toString() {
        return bucket;
    }
}
