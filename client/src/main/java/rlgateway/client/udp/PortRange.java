package rlgateway.client.udp;

/** The source ports that a client may move to when a server asks, both ends included. */
public record PortRange(int first, int last) {
    public static final PortRange DYNAMIC = new PortRange(49152, 65535);

    public PortRange {
        if (first < 1 || last < first || last > 65535) {
            throw new IllegalArgumentException("ports must run upward within 1 to 65535");
        }
    }

    int size() {
        return last - first + 1;
    }

    int after(int port) {
        return port < first || port >= last ? first : port + 1;
    }
}
