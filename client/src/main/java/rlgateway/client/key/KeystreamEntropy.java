package rlgateway.client.key;

import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Stretches 32 bytes from {@link SecureRandom} into a block of AES-CTR keystream, with a new key for every block.
 * Asking SecureRandom for each request would take a lock that all threads share.
 */
final class KeystreamEntropy implements Entropy {
    private static final SecureRandom SEEDS = new SecureRandom();
    private static final byte[] ZEROS = new byte[16 * 1024];

    private final byte[] block = new byte[ZEROS.length];
    private int used = block.length;

    @Override
    public void fill(byte[] into, int at, int length) {
        if (used + length > block.length) {
            refill();
        }
        System.arraycopy(block, used, into, at, length);
        used += length;
    }

    private void refill() {
        var key = new byte[32];
        SEEDS.nextBytes(key);
        try {
            Cipher cipher = Cipher.getInstance("AES/CTR/NoPadding");
            cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(key, "AES"), new IvParameterSpec(new byte[16]));
            cipher.doFinal(ZEROS, 0, ZEROS.length, block);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JVM lacks AES-CTR", e);
        }
        used = 0;
    }
}
