package rlgateway.client.wire;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import org.bouncycastle.crypto.digests.Blake2sDigest;
import rlgateway.client.key.Dialect;

/** Sixteen bytes that name a bucket, a tracker or a request, held as two little-endian halves. */
public record Id(long first, long second) {
    public static final int SIZE = 16;

    private static final byte[] BUCKET_V1 = domain("ratelimitly.resource.v1");
    private static final byte[] BUCKET_V2 = domain("ratelimitly.resource.v2");
    private static final byte[] TRACKER_V1 = domain("ratelimitly.latency-tracker.v1");
    private static final byte[] TRACKER_V2 = domain("ratelimitly.latency-tracker.v2");

    /** From the first sixteen bytes. */
    public static Id of(byte[] bytes) {
        return read(ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN));
    }

    public static Id ofBucket(Dialect dialect, byte[] name, long windowMillis, long limit) {
        byte[] domain = dialect == Dialect.CURRENT_2 ? BUCKET_V2 : BUCKET_V1;
        return derive(domain, name, windowMillis / dialect.windowUnitMillis(), limit);
    }

    public static Id ofTracker(
            Dialect dialect, byte[] name, long ttlMillis, long maxSamples, long bufferSize, long minSamples) {
        return dialect.hasBufferSize()
                ? derive(TRACKER_V1, name, ttlMillis, maxSamples, bufferSize, minSamples)
                : derive(TRACKER_V2, name, ttlMillis, maxSamples, minSamples);
    }

    private static Id derive(byte[] domain, byte[] name, long... fields) {
        var input = ByteBuffer.allocate(domain.length + 4 + name.length + 4 * fields.length)
                .order(ByteOrder.LITTLE_ENDIAN);
        input.put(domain).putInt(name.length).put(name);
        for (long field : fields) {
            input.putInt((int) field);
        }
        return of(blake2s(input.array()));
    }

    /** The 32-byte digest, to be cut afterwards: BLAKE2s set to a 16-byte output gives other values. */
    static byte[] blake2s(byte[] input) {
        var digest = new Blake2sDigest(256);
        digest.update(input, 0, input.length);
        var hash = new byte[32];
        digest.doFinal(hash, 0);
        return hash;
    }

    private static byte[] domain(String text) {
        return (text + '\0').getBytes(StandardCharsets.US_ASCII);
    }

    static Id read(ByteBuffer in) {
        return new Id(in.getLong(), in.getLong());
    }

    ByteBuffer write(ByteBuffer out) {
        return out.putLong(first).putLong(second);
    }

    @Override
    public String toString() {
        HexFormat hex = HexFormat.of();
        return hex.toHexDigits(Long.reverseBytes(first)) + hex.toHexDigits(Long.reverseBytes(second));
    }
}
