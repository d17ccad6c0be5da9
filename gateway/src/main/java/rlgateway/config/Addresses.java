package rlgateway.config;

import io.netty.util.NetUtil;
import java.net.IDN;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import rlgateway.rules.Hosts;
import rlgateway.rules.IpAddress;
import rlgateway.rules.Network;
import rlgateway.rules.Refusal;
import rlgateway.rules.settings.Address;

/** Readers of hosts, addresses, networks and URLs. Each throws a {@link Mistake}, and none asks DNS. */
final class Addresses {
    static final int HIGHEST_PORT = 0xFFFF;

    private static final Pattern HOST_AND_PORT = Pattern.compile("(\\[[^\\]]*]|[^:]*)(?::([0-9]{1,5}))?");
    private static final Pattern URL_PARTS = Pattern.compile("(\\w+)://([^/?#]*)(.*)");

    /** A URL that names only a server. */
    record Origin(String scheme, Address address) {}

    private Addresses() {}

    /** {@code host:port}. */
    static Address address(Setting setting) {
        String text = Values.word(setting);
        if (text.matches(":?[0-9]{1,5}")) {
            String port = text.replace(":", "");
            throw new Mistake("has no host; write \"127.0.0.1:" + port + "\" for this machine alone, or \"0.0.0.0:"
                    + port + "\" for every interface");
        }
        return address(text, -1);
    }

    /** @param defaultPort -1 if the text must name a port */
    static Address address(String text, int defaultPort) {
        Matcher parts = HOST_AND_PORT.matcher(text);
        int port = !parts.matches() ? -1 : parts.group(2) == null ? defaultPort : Integer.parseInt(parts.group(2));
        if (port < 0 || port > HIGHEST_PORT) {
            throw new Mistake(
                    "is not a host and a port up to 65535; write them as in \"127.0.0.1:8080\" or \"[::1]:8080\"");
        }
        return new Address(hostName(parts.group(1)).replace("[", "").replace("]", ""), port);
    }

    /** In the form in which requests carry it. */
    static String hostName(String text) {
        Mistake invalid = new Mistake("is not a host name or address; write one such as api.example.test");
        try {
            String name = Hosts.nameOf(IDN.toASCII(text));
            if (name.isEmpty() || (name.matches("[0-9.]+") && IpAddress.parse(name) == null)) {
                throw invalid;
            }
            return name;
        } catch (Refusal | IllegalArgumentException e) {
            throw invalid;
        }
    }

    /** @param ports the default port of each scheme that is allowed */
    static Origin origin(Setting setting, Map<String, Integer> ports) {
        Matcher url = URL_PARTS.matcher(Values.word(setting));
        String scheme = url.matches() ? url.group(1).toLowerCase(Locale.ROOT) : "";
        Integer port = ports.get(scheme);
        if (port == null) {
            throw new Mistake("is not a URL; start it with one of "
                    + String.join("://, ", new TreeSet<>(ports.keySet())) + "://");
        }
        if (url.group().contains("@")) {
            throw new Mistake("holds a user name or password; leave them out of the URL");
        }
        if (!url.group(3).isEmpty() && !url.group(3).equals("/")) {
            throw new Mistake("has a path or query, which would not be used; end the URL after the host and port");
        }
        Address address = address(url.group(2), port);
        if (address.port() == 0) {
            throw new Mistake("has port 0; name the server's port");
        }
        return new Origin(scheme, address);
    }

    static InetAddress ip(String text) {
        InetAddress address = NetUtil.createInetAddressFromIpAddressString(text);
        if (address == null) {
            throw new Mistake("is not an IP address; write one such as 10.0.0.5");
        }
        return address;
    }

    static boolean isLoopback(String host) {
        InetAddress address = NetUtil.createInetAddressFromIpAddressString(host);
        return address == null ? host.equalsIgnoreCase("localhost") : address.isLoopbackAddress();
    }

    /** Whether a connection to {@code target} arrives at {@code listener}, as far as that is known without DNS. */
    static boolean reaches(Address target, Address listener) {
        if (target.port() != listener.port()) {
            return false;
        }
        List<InetAddress> bound = knownAddresses(listener.host());
        return target.host().equals(listener.host())
                || knownAddresses(target.host()).stream()
                        // A connection to 0.0.0.0 goes to loopback.
                        .flatMap(ip -> ip.isAnyLocalAddress() ? knownAddresses("localhost").stream() : Stream.of(ip))
                        .anyMatch(ip -> bound.contains(ip)
                                || (bound.stream().anyMatch(InetAddress::isAnyLocalAddress) && isOfThisMachine(ip)));
    }

    private static List<InetAddress> knownAddresses(String host) {
        return (host.equals("localhost") ? Stream.of("127.0.0.1", "::1") : Stream.of(host))
                .map(NetUtil::createInetAddressFromIpAddressString)
                .filter(Objects::nonNull)
                .toList();
    }

    private static boolean isOfThisMachine(InetAddress ip) {
        return ip.isLoopbackAddress()
                || NetUtil.NETWORK_INTERFACES.stream()
                        .flatMap(NetworkInterface::inetAddresses)
                        .anyMatch(ip::equals);
    }

    static Network network(Setting setting) {
        return network(Values.word(setting));
    }

    static Network network(String text) {
        Network network = Network.parse(text);
        if (network == null) {
            throw new Mistake("is not an address or network; write one such as \"10.0.0.0/8\" or \"2001:db8::/32\"");
        }
        return network;
    }
}
