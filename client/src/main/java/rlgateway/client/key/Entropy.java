package rlgateway.client.key;

/** A source of unique IDs and nonces. */
public interface Entropy {
    void fill(byte[] into, int at, int length);

    /** A secure source for one thread. */
    static Entropy secure() {
        return new KeystreamEntropy();
    }
}
