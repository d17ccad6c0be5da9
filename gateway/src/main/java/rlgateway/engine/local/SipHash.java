package rlgateway.engine.local;

import java.util.function.LongConsumer;

/**
 * SipHash-1-3 with a 128-bit result, over whole little-endian words. The libraries at hand take bytes, and encoding a
 * key for them would cost as much as the rest of a decision.
 */
final class SipHash implements LongConsumer {
    private long v0;
    private long v1;
    private long v2;
    private long v3;
    private long bytes;

    SipHash(long key0, long key1) {
        v0 = key0 ^ 0x736f6d6570736575L;
        v1 = key1 ^ 0x646f72616e646f6dL ^ 0xee;
        v2 = key0 ^ 0x6c7967656e657261L;
        v3 = key1 ^ 0x7465646279746573L;
    }

    @Override
    public void accept(long word) {
        v3 ^= word;
        round();
        v0 ^= word;
        bytes += Long.BYTES;
    }

    Fingerprint finish() {
        accept(bytes << 56);
        v2 ^= 0xee;
        long low = squeeze();
        v1 ^= 0xdd;
        return new Fingerprint(squeeze(), low);
    }

    private long squeeze() {
        round();
        round();
        round();
        return v0 ^ v1 ^ v2 ^ v3;
    }

    private void round() {
        long a = v0 + v1;
        long b = Long.rotateLeft(v1, 13) ^ a;
        long c = v2 + v3;
        long d = Long.rotateLeft(v3, 16) ^ c;
        a = Long.rotateLeft(a, 32) + d;
        c += b;
        v0 = a;
        v1 = Long.rotateLeft(b, 17) ^ c;
        v2 = Long.rotateLeft(c, 32);
        v3 = Long.rotateLeft(d, 21) ^ a;
    }
}
