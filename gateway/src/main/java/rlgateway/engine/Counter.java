package rlgateway.engine;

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
    @Override
    public String toString() {
        return bucket;
    }
}
