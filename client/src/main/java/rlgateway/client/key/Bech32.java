package rlgateway.client.key;

import java.io.ByteArrayOutputStream;
import java.util.Locale;

/** BIP-173 text without its length limit, which keys exceed. No message quotes the text, since it holds a secret. */
record Bech32(
        String prefix,
        @SuppressWarnings("ArrayRecordComponent") byte[] payload) {
    private static final String ALPHABET = "qpzry9x8gf2tvdw0s3jn54khce6mua7l";
    private static final int[] GENERATOR = {0x3b6a57b2, 0x26508e6d, 0x1ea119fa, 0x3d4233dd, 0x2a1462b3};
    private static final int CHECKSUM_SYMBOLS = 6;

    static Bech32 decode(String text) {
        if (text.chars().anyMatch(c -> c < 33 || c > 126)) {
            throw new BadKeyException("the key holds a space, a line break or a character outside ASCII");
        }
        String lower = text.toLowerCase(Locale.ROOT);
        if (!text.equals(lower) && !text.equals(text.toUpperCase(Locale.ROOT))) {
            throw new BadKeyException("the key mixes upper and lower case");
        }
        int separator = lower.lastIndexOf('1');
        int payloadEnd = lower.length() - CHECKSUM_SYMBOLS;
        if (separator < 1 || separator >= payloadEnd) {
            throw new BadKeyException("this is not a whole key, which starts with rl-aes1 or rl-cookie1");
        }
        String prefix = lower.substring(0, separator);
        int checksum = checksumOf(prefix);
        var payload = new ByteArrayOutputStream();
        int pending = 0;
        int pendingBits = 0;
        for (int i = separator + 1; i < lower.length(); i++) {
            int symbol = ALPHABET.indexOf(lower.charAt(i));
            if (symbol < 0) {
                throw new BadKeyException("character " + (i + 1) + " cannot be part of a key");
            }
            checksum = step(checksum, symbol);
            if (i < payloadEnd) {
                pending = pending << 5 | symbol;
                pendingBits += 5;
                if (pendingBits >= 8) {
                    pendingBits -= 8;
                    payload.write(pending >>> pendingBits);
                    pending &= (1 << pendingBits) - 1;
                }
            }
        }
        if (checksum != 1) {
            throw new BadKeyException("the key's checksum is wrong: it is mistyped or cut short");
        }
        if (pendingBits >= 5 || pending != 0) {
            throw new BadKeyException("the key has stray bits at its end");
        }
        return new Bech32(prefix, payload.toByteArray());
    }

    String encode() {
        var text = new StringBuilder(prefix).append('1');
        int checksum = checksumOf(prefix);
        for (int bit = 0; bit < payload.length * 8; bit += 5) {
            int at = bit / 8;
            int pair = (payload[at] & 0xFF) << 8 | (at + 1 < payload.length ? payload[at + 1] & 0xFF : 0);
            int symbol = pair >>> (11 - bit % 8) & 31;
            text.append(ALPHABET.charAt(symbol));
            checksum = step(checksum, symbol);
        }
        for (int i = 0; i < CHECKSUM_SYMBOLS; i++) {
            checksum = step(checksum, 0);
        }
        for (int i = CHECKSUM_SYMBOLS - 1; i >= 0; i--) {
            text.append(ALPHABET.charAt((checksum ^ 1) >>> (5 * i) & 31));
        }
        return text.toString();
    }

    private static int checksumOf(String prefix) {
        int checksum = 1;
        for (int i = 0; i < prefix.length(); i++) {
            checksum = step(checksum, prefix.charAt(i) >> 5);
        }
        checksum = step(checksum, 0);
        for (int i = 0; i < prefix.length(); i++) {
            checksum = step(checksum, prefix.charAt(i) & 31);
        }
        return checksum;
    }

    private static int step(int checksum, int symbol) {
        int next = (checksum & 0x1FFFFFF) << 5 ^ symbol;
        for (int i = 0; i < GENERATOR.length; i++) {
            if ((checksum >>> (25 + i) & 1) != 0) {
                next ^= GENERATOR[i];
            }
        }
        return next;
    }
}
