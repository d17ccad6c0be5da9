package rlgateway.rules;

import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the value of the longest prefix that holds an address, with one look-up for each prefix length in use. */
public final class Networks<T> implements Lookup<T> {
    private final Map<Network, T> values;
    private final int[] longestFirst;

    public Networks(Map<Network, T> values) {
        this.values = new HashMap<>(values);
        this.longestFirst = values.keySet().stream()
                .map(Network::bits)
                .distinct()
                .sorted(Comparator.reverseOrder())
                .mapToInt(Integer::intValue)
                .toArray();
    }

    public static Networks<Boolean> of(Collection<Network> networks) {
        return new Networks<>(
                networks.stream().distinct().collect(Collectors.toMap(network -> network, network -> true)));
    }

    public boolean contains(IpAddress address) {
        return find(address) != null;
    }

    @Override
    public @Nullable T find(String text) {
        IpAddress address = IpAddress.parse(text);
        return address == null ? null : find(address);
    }

    private @Nullable T find(IpAddress address) {
        for (int bits : longestFirst) {
            // "::/0" means every IPv6 address, though IPv4 is held within it.
            if (address.isIpv4() && bits < IpAddress.IPV4_OFFSET) {
                break;
            }
            T value = values.get(new Network(address.first(bits), bits));
            if (value != null) {
                return value;
            }
        }
        return null;
    }

    @Override
    public Collection<T> values() {
        return values.values();
    }
}
