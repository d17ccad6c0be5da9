package rlgateway.rules;

import io.netty.util.NetUtil;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** An IPv4 or IPv6 address. IPv4 is held in its mapped form, so both spellings are one address. */
public final class IpAddress {
    private static final long MAPPED = 0xFFFFL << 32;
    static final int BITS = 128;
    static final int IPV4_OFFSET = 96;

    private final long high;
    private final long low;
    private @Nullable String text;

    private IpAddress(long high, long low) {
        this.high = high;
        this.low = low;
    }

    /** Reads a literal address, never a name. */
    public static @Nullable IpAddress parse(String literal) {
        byte[] bytes = NetUtil.createByteArrayFromIpAddressString(literal);
        if (bytes == null) {
            return null;
        }
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        return bytes.length == Integer.BYTES
                ? new IpAddress(0, MAPPED | Integer.toUnsignedLong(buffer.getInt()))
                : new IpAddress(buffer.getLong(), buffer.getLong());
    }

    public boolean isIpv4() {
        return high == 0 && low >>> 32 == 0xFFFF;
    }

    /** Whether it is a loopback or private address, as a load balancer's would be. */
    public boolean isPrivate() {
        if (!isIpv4()) {
            return (high == 0 && low == 1) || high >>> 57 == 0xFC >>> 1;
        }
        int firstTwo = (int) low >>> 16;
        return firstTwo >>> 8 == 10
                || firstTwo >>> 8 == 127
                || firstTwo >>> 4 == 0xAC1
                || firstTwo == 0xC0A8
                || firstTwo >>> 6 == 0x6440 >>> 6;
    }

    /** This address with all but the first {@code bits} of its 128 cleared. */
    IpAddress first(int bits) {
        return new IpAddress(high & mask(bits), low & mask(bits - Long.SIZE));
    }

    private static long mask(int bits) {
        return bits <= 0 ? 0 : -1L << (Long.SIZE - Math.min(bits, Long.SIZE));
    }

    /** What stands for this client in a key: one IPv6 subscriber holds a whole prefix. */
    public String asKey(int ipv6Prefix) {
        return isIpv4() || ipv6Prefix == BITS ? toString() : first(ipv6Prefix) + "/" + ipv6Prefix;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof IpAddress that && high == that.high && low == that.low;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(high * 31 + low);
    }

    /** The canonical form. */
    @Override
    public String toString() {
        String known = text;
        if (known == null) {
            known = isIpv4()
                    ? NetUtil.intToIpAddress((int) low)
                    : NetUtil.bytesToIpAddress(
                            ByteBuffer.allocate(16).putLong(high).putLong(low).array());
            text = known;
        }
        return known;
    }
}
