package rlgateway.client.key;

import java.security.GeneralSecurityException;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** AES-256-GCM. The wire has the tag before the ciphertext and the JDK wants it after, hence the copies. */
final class AesAuthenticator extends Authenticator {
    private static final int NONCE = 12;
    private static final int TAG = 16;

    private final SecretKeySpec key;
    /** Kept, because finding a cipher and expanding its key cost more than encrypting a datagram. */
    private final Cipher cipher;

    private byte[] scratch = new byte[0];

    AesAuthenticator(byte[] secret) {
        super(Auth.AES);
        key = new SecretKeySpec(secret, "AES");
        try {
            cipher = Cipher.getInstance("AES/GCM/NoPadding");
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JVM lacks AES-GCM", e);
        }
    }

    @Override
    void sealBody(byte[] datagram, int at, Entropy nonces) {
        nonces.fill(datagram, at, NONCE);
        int pduAt = at + NONCE + TAG;
        int pduSize = datagram.length - pduAt;
        try {
            begin(Cipher.ENCRYPT_MODE, datagram, at, pduSize);
            cipher.doFinal(datagram, pduAt, pduSize, scratch);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("AES-GCM failed", e);
        }
        System.arraycopy(scratch, 0, datagram, pduAt, pduSize);
        System.arraycopy(scratch, pduSize, datagram, at + NONCE, TAG);
    }

    @Override
    boolean openBody(byte[] datagram, int at, int length) {
        int pduAt = at + NONCE + TAG;
        int pduSize = length - pduAt;
        try {
            begin(Cipher.DECRYPT_MODE, datagram, at, pduSize);
            System.arraycopy(datagram, pduAt, scratch, 0, pduSize);
            System.arraycopy(datagram, at + NONCE, scratch, pduSize, TAG);
            cipher.doFinal(scratch, 0, pduSize + TAG, datagram, pduAt);
            return true;
        } catch (AEADBadTagException forged) {
            return false;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("AES-GCM failed", e);
        }
    }

    private void begin(int mode, byte[] datagram, int nonceAt, int pduSize) throws GeneralSecurityException {
        if (scratch.length < pduSize + TAG) {
            scratch = new byte[pduSize + TAG];
        }
        cipher.init(mode, key, new GCMParameterSpec(TAG * 8, datagram, nonceAt, NONCE));
        cipher.updateAAD(datagram, 0, nonceAt + NONCE);
    }
}
