package rlgateway.proxy.token;

import io.vertx.core.Future;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import rlgateway.rules.token.SigningKey;

/**
 * Verified tokens, bounded by their size. It keeps two generations and drops the older when the newer is full, so a
 * token in use stays, and reading it takes no lock.
 */
final class TokenCache {
    /** @param answer the claims, as the completed future that every hit returns */
    record Entry(Future<@Nullable Map<String, String>> answer, long expiresAtMillis, SigningKey signer) {}

    /** The end of a signature is as good a hash as the whole token, at a fraction of the cost. */
    private record Key(String token) {
        private static final int HASHED_CHARACTERS = 16;

        @Override
        public int hashCode() {
            int hash = 0;
            for (int at = Math.max(0, token.length() - HASHED_CHARACTERS); at < token.length(); at++) {
                hash = 67 * hash + token.charAt(at);
            }
            return hash;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Key key && token.equals(key.token);
        }
    }

    /** The token, its claims as strings, and the objects around them. */
    private static final int BYTES_PER_CHARACTER = 4;

    private final long generationBytes;
    private volatile Map<Key, Entry> newer = new ConcurrentHashMap<>();
    private volatile Map<Key, Entry> older = Map.of();
    private long newerBytes;

    TokenCache(long maxBytes) {
        this.generationBytes = maxBytes / 2;
    }

    @Nullable
    Entry get(String token) {
        Key key = new Key(token);
        Entry entry = newer.get(key);
        if (entry == null) {
            entry = older.get(key);
            if (entry != null) {
                put(token, entry);
            }
        }
        return entry;
    }

    synchronized void put(String token, Entry entry) {
        long bytes = (long) BYTES_PER_CHARACTER * token.length();
        if (newerBytes + bytes > generationBytes) {
            older = newer;
            newer = new ConcurrentHashMap<>();
            newerBytes = 0;
        }
        if (newer.put(new Key(token), entry) == null) {
            newerBytes += bytes;
        }
    }
}
