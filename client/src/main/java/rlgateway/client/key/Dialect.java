package rlgateway.client.key;

import java.util.Locale;

/** A generation of the protocol. Nothing is negotiated: the key's format decides it. */
public enum Dialect {
    CLASSIC,
    CURRENT_1,
    CURRENT_2;

    /** The milliseconds in one unit of a window, on the wire and in a bucket's ID. */
    public int windowUnitMillis() {
        return this == CURRENT_2 ? 10 : 1;
    }

    /** The longest window that the dialect can express; a key may allow less. */
    public long longestWindowMillis() {
        return this == CURRENT_2 ? 31_536_000_000L : 0xFFFF_FFFFL;
    }

    /** Whether a tracker states its buffer size. Later dialects take it from the key. */
    public boolean hasBufferSize() {
        return this == CLASSIC;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
