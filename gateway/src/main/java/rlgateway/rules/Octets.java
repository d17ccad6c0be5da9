package rlgateway.rules;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.HexFormat;

/**
 * Converts between text and HTTP's octets, which arrive as strings of one character a byte. Text is UTF-8; a byte that
 * is not valid there stands as a lone surrogate, so that different bytes never become the same key.
 */
public final class Octets {
    private static final int INVALID_BYTE = 0xDC00;

    private Octets() {}

    public static String toText(String octets) {
        if (isAscii(octets)) {
            return octets;
        }
        ByteBuffer in = ByteBuffer.wrap(octets.getBytes(ISO_8859_1));
        CharBuffer out = CharBuffer.allocate(octets.length());
        CharsetDecoder decoder = UTF_8.newDecoder();
        while (decoder.decode(in, out, true).isError()) {
            out.put((char) (INVALID_BYTE | (in.get() & 0xFF)));
        }
        return out.flip().toString();
    }

    public static String fromText(String text) {
        return isAscii(text) ? text : new String(bytes(text), ISO_8859_1);
    }

    /** The bytes that {@code text} was read from. */
    public static byte[] bytes(String text) {
        if (isAscii(text)) {
            return text.getBytes(ISO_8859_1);
        }
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        text.codePoints().forEach(point -> {
            if (point >>> 8 == INVALID_BYTE >>> 8) {
                out.write(point);
            } else {
                out.writeBytes(Character.toString(point).getBytes(UTF_8));
            }
        });
        return out.toByteArray();
    }

    /** Replaces each {@code %XX} with its octet. A broken escape stays as it is. */
    static String unescape(String octets) {
        if (octets.indexOf('%') < 0) {
            return octets;
        }
        StringBuilder out = new StringBuilder(octets.length());
        int at = 0;
        while (at < octets.length()) {
            int escaped = escapeAt(octets, at);
            out.append(escaped < 0 ? octets.charAt(at) : (char) escaped);
            at += escaped < 0 ? 1 : 3;
        }
        return out.toString();
    }

    /** The octet that a {@code %XX} at this index stands for, or -1. */
    static int escapeAt(String octets, int at) {
        boolean escape = octets.charAt(at) == '%'
                && at + 2 < octets.length()
                && HexFormat.isHexDigit(octets.charAt(at + 1))
                && HexFormat.isHexDigit(octets.charAt(at + 2));
        return escape ? HexFormat.fromHexDigits(octets, at + 1, at + 3) : -1;
    }

    /** Writes as {@code %XX} the octets that a request line cannot carry. */
    static String escapeUnprintable(String octets) {
        StringBuilder out = new StringBuilder(octets.length());
        for (int at = 0; at < octets.length(); at++) {
            char octet = octets.charAt(at);
            if (octet > ' ' && octet < 0x7F) {
                out.append(octet);
            } else {
                out.append('%').append(HexFormat.of().withUpperCase().toHexDigits((byte) octet));
            }
        }
        return out.toString();
    }

    static boolean isAscii(String text) {
        for (int at = 0; at < text.length(); at++) {
            if (text.charAt(at) > 0x7F) {
                return false;
            }
        }
        return true;
    }
}
