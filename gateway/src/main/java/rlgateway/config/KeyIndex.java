package rlgateway.config;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import rlgateway.rules.Octets;

/**
 * Finds the row of a key. It keeps the first 128 bits of each key's SHA-256, so a key of any length takes the same room,
 * keys given as typed and as {@code sha256:HEX} need one look-up, and none stays in memory.
 */
final class KeyIndex {
    private static final String HASHED = "sha256:";
    private static final int HEX_DIGITS = 64;
    private static final ThreadLocal<MessageDigest> SHA_256 = ThreadLocal.withInitial(() -> {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every Java runtime has SHA-256", e);
        }
    });

    /** Two for each row. */
    private long[] digests = new long[16];
    /** Open addressing, at most half full: a row's number plus one, or zero. */
    private int[] slots = new int[16];

    private int size;

    int size() {
        return size;
    }

    /** Adds the key as the next row and returns -1; or returns the row that has it already. */
    int add(String cell) {
        ByteBuffer digest = cell.regionMatches(true, 0, HASHED, 0, HASHED.length()) ? written(cell) : digest(cell);
        long high = digest.getLong();
        long low = digest.getLong();
        if (size * 2 == slots.length) {
            grow();
        }
        int slot = slotOf(high, low);
        if (slots[slot] != 0) {
            return slots[slot] - 1;
        }
        digests[size * 2] = high;
        digests[size * 2 + 1] = low;
        slots[slot] = ++size;
        return -1;
    }

    /** -1 if no row has the key. */
    int rowOf(String key) {
        ByteBuffer digest = digest(key);
        return slots[slotOf(digest.getLong(), digest.getLong())] - 1;
    }

    private int slotOf(long high, long low) {
        int mask = slots.length - 1;
        int slot = Long.hashCode((high ^ low) * 0x9E3779B97F4A7C15L) & mask;
        while (slots[slot] != 0 && (digests[slots[slot] * 2 - 2] != high || digests[slots[slot] * 2 - 1] != low)) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }

    private void grow() {
        digests = Arrays.copyOf(digests, digests.length * 2);
        slots = new int[slots.length * 2];
        for (int row = 0; row < size; row++) {
            slots[slotOf(digests[row * 2], digests[row * 2 + 1])] = row + 1;
        }
    }

    private static ByteBuffer digest(String key) {
        return ByteBuffer.wrap(SHA_256.get().digest(Octets.bytes(key)));
    }

    private static ByteBuffer written(String cell) {
        String hex = cell.substring(HASHED.length());
        if (hex.length() != HEX_DIGITS || !hex.chars().allMatch(HexFormat::isHexDigit)) {
            throw new Mistake("sha256: is not followed by 64 hexadecimal digits; write the whole digest");
        }
        return ByteBuffer.wrap(HexFormat.of().parseHex(hex));
    }
}
