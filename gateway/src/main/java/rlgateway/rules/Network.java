package rlgateway.rules;

import org.jspecify.annotations.Nullable;

/** An address prefix. {@code bits} counts within 128, also for IPv4. */
public record Network(IpAddress base, int bits) {
    /** Reads {@code 10.0.0.0/8}, {@code 2001:db8::/32} or a single address. */
    public static @Nullable Network parse(String text) {
        int slash = text.indexOf('/');
        IpAddress address = IpAddress.parse(slash < 0 ? text : text.substring(0, slash));
        if (address == null) {
            return null;
        }
        if (slash < 0) {
            return new Network(address, IpAddress.BITS);
        }
        String length = text.substring(slash + 1);
        if (!length.matches("[0-9]{1,3}")) {
            return null;
        }
        int bits = Integer.parseInt(length) + (text.contains(":") ? 0 : IpAddress.IPV4_OFFSET);
        return bits > IpAddress.BITS ? null : new Network(address.first(bits), bits);
    }
}
