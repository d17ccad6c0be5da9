package rlgateway.client.key;

/** Spells any bytes as a key with a right checksum, which a fuzzer would never find. */
public final class KeyTexts {
    private KeyTexts() {}

    public static String of(Auth auth, byte[] payload) {
        return new Bech32(auth.prefix(), payload).encode();
    }
}
