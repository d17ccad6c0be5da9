package rlgateway.client.key;

import org.bouncycastle.util.Arrays;

final class CookieAuthenticator extends Authenticator {
    private final byte[] cookie;

    CookieAuthenticator(byte[] cookie) {
        super(Auth.COOKIE);
        this.cookie = cookie;
    }

    @Override
    void sealBody(byte[] datagram, int at, Entropy nonces) {
        System.arraycopy(cookie, 0, datagram, at, cookie.length);
    }

    @Override
    boolean openBody(byte[] datagram, int at, int length) {
        return Arrays.constantTimeAreEqual(cookie.length, cookie, 0, datagram, at);
    }
}
