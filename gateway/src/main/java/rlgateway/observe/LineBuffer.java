package rlgateway.observe;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.util.Arrays;
import rlgateway.rules.Octets;

/** Bytes on their way to a log. It grows as needed and is meant to be reused. */
final class LineBuffer {
    private static final byte[] HEX = "0123456789ABCDEF".getBytes(US_ASCII);
    private static final char REPLACEMENT = 0xFFFD;

    private byte[] bytes = new byte[1024];
    private int length;

    int length() {
        return length;
    }

    void cutTo(int newLength) {
        length = newLength;
    }

    ByteBuffer view() {
        return ByteBuffer.wrap(bytes, 0, length);
    }

    void put(char ascii) {
        reserve(1);
        bytes[length++] = (byte) ascii;
    }

    void put(byte[] more) {
        put(more, more.length);
    }

    void put(LineBuffer other) {
        put(other.bytes, other.length);
    }

    private void put(byte[] more, int count) {
        reserve(count);
        System.arraycopy(more, 0, bytes, length, count);
        length += count;
    }

    /** @param value not negative */
    void number(long value) {
        int digits = 1;
        for (long rest = value; rest >= 10; rest /= 10) {
            digits++;
        }
        padded(value, digits);
    }

    /** The last {@code digits} digits of a value that is not negative. */
    void padded(long value, int digits) {
        reserve(digits);
        long rest = value;
        for (int at = length + digits - 1; at >= length; at--) {
            bytes[at] = (byte) ('0' + rest % 10);
            rest /= 10;
        }
        length += digits;
    }

    /** Milliseconds with three decimals. */
    void millis(long nanos) {
        number(nanos / 1_000_000);
        put('.');
        padded(nanos / 1000, 3);
    }

    void text(String text, Escape escape) {
        if (!putIfPlain(text, escape)) {
            putEscaped(text, escape);
        }
    }

    /** @param octets one character a byte, as HTTP delivers them */
    void octets(String octets, Escape escape) {
        if (!putIfPlain(octets, escape)) {
            putEscaped(Octets.toText(octets), escape);
        }
    }

    private boolean putIfPlain(String value, Escape escape) {
        int count = value.length();
        if (count == 0) {
            return false;
        }
        reserve(count + 2);
        byte[] out = bytes;
        int quotes = escape == Escape.JSON_STRING ? 1 : 0;
        int start = length + quotes;
        char lowest = escape == Escape.WORD || escape == Escape.PROSE ? '!' : ' ';
        for (int at = 0; at < count; at++) {
            char next = value.charAt(at);
            if (!isPlain(next, lowest)) {
                return false;
            }
            out[start + at] = (byte) next;
        }
        if (quotes > 0) {
            out[length] = '"';
            out[start + count] = '"';
        }
        length = start + count + quotes;
        return true;
    }

    private static boolean isPlain(int character, char lowest) {
        return character >= lowest && character < 0x7F && character != '"' && character != '\\';
    }

    private void putEscaped(String text, Escape escape) {
        boolean quoted = escape != Escape.NGINX && escape != Escape.JSON_INSIDE;
        if (quoted) {
            put('"');
        }
        if (escape == Escape.JSON_INSIDE || escape == Escape.JSON_STRING) {
            text.codePoints().forEach(this::putJson);
        } else {
            for (byte octet : Octets.bytes(text)) {
                if (escape == Escape.PROSE && (octet == '"' || octet == '\\')) {
                    put('\\');
                    put((char) octet);
                } else {
                    putOrEscape(octet & 0xFF, 'x', 2);
                }
            }
        }
        if (quoted) {
            put('"');
        }
    }

    private void putJson(int codePoint) {
        // A lone surrogate stands for a byte that was not UTF-8, and strict JSON readers refuse it.
        boolean lone = Character.getType(codePoint) == Character.SURROGATE;
        for (char unit : Character.toChars(lone ? REPLACEMENT : codePoint)) {
            putOrEscape(unit, 'u', 4);
        }
    }

    private void putOrEscape(int character, char marker, int digits) {
        if (isPlain(character, ' ')) {
            put((char) character);
            return;
        }
        put('\\');
        put(marker);
        for (int shift = 4 * (digits - 1); shift >= 0; shift -= 4) {
            put((char) HEX[(character >> shift) & 0xF]);
        }
    }

    private void reserve(int more) {
        if (length + more > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(length + more, 2 * bytes.length));
        }
    }
}
