package rlgateway.client.key;

/** Writes and verifies the auth TLV, which lies between a datagram's header and its PDU. For one thread. */
public abstract sealed class Authenticator permits AesAuthenticator, CookieAuthenticator {
    private static final int TLV_HEADER = 4;

    private final Auth auth;

    Authenticator(Auth auth) {
        this.auth = auth;
    }

    /** Completes, in place, a datagram whose header and clear PDU are written, with room for the TLV at {@code at}. */
    public final void seal(byte[] datagram, int at, Entropy nonces) {
        datagram[at] = (byte) auth.tlvType;
        datagram[at + 1] = (byte) (auth.tlvType >> 8);
        datagram[at + 2] = (byte) auth.tlvSize();
        datagram[at + 3] = 0;
        sealBody(datagram, at + TLV_HEADER, nonces);
    }

    /** Whether the first {@code length} bytes are authentic. If so, the clear PDU now follows the TLV at {@code at}. */
    public final boolean open(byte[] datagram, int at, int length) {
        return length >= at + auth.tlvSize()
                && datagram[at] == (byte) auth.tlvType
                && datagram[at + 1] == (byte) (auth.tlvType >> 8)
                && datagram[at + 2] == auth.tlvSize()
                && datagram[at + 3] == 0
                && openBody(datagram, at + TLV_HEADER, length);
    }

    abstract void sealBody(byte[] datagram, int at, Entropy nonces);

    abstract boolean openBody(byte[] datagram, int at, int length);
}
