package rlgateway.client.discovery;

import java.net.InetSocketAddress;
import java.util.Comparator;
import java.util.List;

/** The servers that one request goes to, oldest first. */
public final class Membership {
    /** Every request is sent to all of them, so a wrong DNS answer must not multiply traffic without bound. */
    public static final int MAX_ENDPOINTS = Long.SIZE;

    private static final Comparator<Endpoint> OLDEST_FIRST =
            Comparator.comparing(Endpoint::serverId, Long::compareUnsigned).thenComparing(Endpoint::toString);

    private final List<Endpoint> endpoints;
    private final boolean anyServerId;

    private Membership(List<Endpoint> endpoints, boolean anyServerId) {
        if (endpoints.isEmpty()) {
            throw new IllegalArgumentException("a membership needs an endpoint");
        }
        this.endpoints = endpoints.stream()
                .distinct()
                .sorted(OLDEST_FIRST)
                .limit(MAX_ENDPOINTS)
                .toList();
        this.anyServerId = anyServerId;
    }

    public static Membership of(List<Endpoint> endpoints) {
        return new Membership(endpoints, false);
    }

    /** One server known by address alone, whose answers may bear any ID. */
    public static Membership at(InetSocketAddress address) {
        if (address.isUnresolved()) {
            throw new IllegalArgumentException(address.getHostString() + " has no address");
        }
        return new Membership(List.of(new Endpoint(0, address)), true);
    }

    public List<Endpoint> endpoints() {
        return endpoints;
    }

    /** A bit for each of this server's endpoints, by position; so none for a stranger, and bit 0 for the oldest. */
    public long endpointsOf(long serverId) {
        long bits = 0;
        for (int i = 0; i < endpoints.size(); i++) {
            if (anyServerId || endpoints.get(i).serverId() == serverId) {
                bits |= 1L << i;
            }
        }
        return bits;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Membership that && endpoints.equals(that.endpoints) && anyServerId == that.anyServerId;
    }

    @Override
    public int hashCode() {
        return endpoints.hashCode();
    }

    @Override
    public String toString() {
        return endpoints.toString();
    }
}
