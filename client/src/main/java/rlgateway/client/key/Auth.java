package rlgateway.client.key;

import java.util.Locale;

/** How datagrams are authenticated, which the key's prefix decides. */
public enum Auth {
    /** AES-256-GCM: secret and tamper-proof. */
    AES(0x4541, 32),
    /** The secret travels in the clear, so this is for private networks only. */
    COOKIE(0x4143, 36);

    final int tlvType;
    private final int tlvSize;

    Auth(int tlvType, int tlvSize) {
        this.tlvType = tlvType;
        this.tlvSize = tlvSize;
    }

    /** The bytes between a datagram's header and its PDU. */
    public int tlvSize() {
        return tlvSize;
    }

    /** {@code rl-aes} or {@code rl-cookie}. */
    public String prefix() {
        return "rl-" + name().toLowerCase(Locale.ROOT);
    }
}
