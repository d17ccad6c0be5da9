package rlgateway.proxy.headers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.vertx.core.MultiMap;
import java.security.SecureRandom;
import java.util.SplittableRandom;

/** One worker's source of {@code X-Request-Id} values. They are unique, not secret. */
public final class RequestIds {
    private static final int MAX_LENGTH = 200;
    private static final byte[] DIGITS = "0123456789abcdef".getBytes(ISO_8859_1);

    private final long seed = new SecureRandom().nextLong();
    private final SplittableRandom random = new SplittableRandom(seed);
    private final byte[] id = new byte[32];

    /** The request's own ID, so that one ID follows it through every hop; or a new one. */
    public String of(MultiMap headers) {
        String given = headers.get(UpstreamHeaders.REQUEST_ID);
        if (given != null
                && !given.isEmpty()
                && given.length() <= MAX_LENGTH
                && given.chars().allMatch(octet -> octet > ' ' && octet < 0x7F)) {
            return given;
        }
        long fresh = random.nextLong();
        writeHex(fresh, 0);
        writeHex(fresh * 31 + seed, 16);
        return new String(id, ISO_8859_1);
    }

    private void writeHex(long bits, int from) {
        for (int digit = 0; digit < 16; digit++) {
            id[from + digit] = DIGITS[(int) (bits >>> (4 * digit)) & 0xF];
        }
    }
}
