package rlgateway.config;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import rlgateway.client.dns.ResolverSettings;
import rlgateway.rules.ClientAddressing;
import rlgateway.rules.IpAddress;
import rlgateway.rules.Network;
import rlgateway.rules.Networks;
import rlgateway.rules.settings.Address;
import rlgateway.rules.settings.AdminSettings;
import rlgateway.rules.settings.Listener;
import rlgateway.rules.settings.Secret;
import rlgateway.rules.settings.ServerLimits;

/** Reads the settings of the process as a whole: where it listens, whom it trusts, and its bounds. */
final class ServerReader {
    private static final int DNS_PORT = 53;
    /** For jars, logs, the engine and the admin port. */
    private static final int RESERVED_DESCRIPTORS = 128;

    /** A connection, its upstream's, one request and its allowance take under half. The rest is the shared budget's. */
    private static final int HEAP_PER_CONNECTION = 64 * 1024;

    private static final int MOST_CONNECTIONS = 10_000_000;

    private final Section root;
    private final List<Network> trustedProxies;
    private final Set<Address> bound = new HashSet<>();

    ServerReader(Section root) {
        this.root = root;
        this.trustedProxies = root.list("trusted-proxies", setting -> {
            Network network = Addresses.network(setting);
            if (setting.text().endsWith("/0")) {
                setting.warn("trusts every address, so any client can choose its own; list only your proxies");
            }
            return network;
        });
    }

    List<Listener> listeners() {
        return root.get("listen", listen -> listen.nonEmptyList(this::listener), "127.0.0.1:8080");
    }

    private Listener listener(Setting setting) {
        if (!setting.isBlock()) {
            return new Listener(toBind(setting), false, List.of());
        }
        Section section = setting.section();
        Address address = section.required("address", this::toBind, "\"0.0.0.0:8443\"");
        boolean proxyProtocol = section.get("proxy-protocol", Values::flag, "false");
        List<Listener.Certificate> certificates = section.nonEmptyList("tls", Certificates::pair);
        if (proxyProtocol && trustedProxies.isEmpty()) {
            section.at("proxy-protocol").error("is believed only from trusted proxies; list them in trusted-proxies");
        }
        if (address == null) {
            throw Mistake.alreadyTold();
        }
        return new Listener(address, proxyProtocol, certificates);
    }

    private Address toBind(Setting setting) {
        Address address = Addresses.address(setting);
        if (address.port() != 0 && !bound.add(address)) {
            throw new Mistake(address + " is listened on twice; choose another port");
        }
        return address;
    }

    int workers() {
        return root.get("workers", Values.unless("auto", Values.integer(1, 1024)), "auto")
                .orElse(Runtime.getRuntime().availableProcessors());
    }

    ClientAddressing addressing() {
        if (root.has("client-ip-header") && trustedProxies.isEmpty()) {
            root.at("client-ip-header").warn("is read only from trusted proxies; list them in trusted-proxies");
        }
        return new ClientAddressing(
                Networks.of(trustedProxies),
                root.get("client-ip-header", Values::token, "X-Forwarded-For"),
                root.get("ipv6-prefix", Values.integer(1, 128), "64"));
    }

    ServerLimits limits() {
        Function<Setting, Integer> size = Quantities.size(256, 16 << 20).andThen(Long::intValue);
        return new ServerLimits(
                root.get("idle-timeout", Quantities::duration, "75s"),
                root.get("header-timeout", Quantities::duration, "10s"),
                root.get("body-timeout", Quantities::duration, "60s"),
                root.get("max-header-size", size, "32KiB"),
                root.get("max-uri-size", size, "16KiB"),
                root.get("max-connections", Values.unless("auto", Values.integer(1, MOST_CONNECTIONS)), "auto")
                        .orElseGet(ServerReader::connectionsThatFit),
                root.get("drain-delay", Quantities::durationOrZero, "0s"),
                root.get("drain-timeout", Quantities::durationOrZero, "20s"));
    }

    /** Each client may need a second descriptor, for its upstream, and its share of the heap. */
    private static int connectionsThatFit() {
        long descriptors = ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                ? unix.getMaxFileDescriptorCount()
                : 1 << 16;
        long fit =
                Math.min((descriptors - RESERVED_DESCRIPTORS) / 2, ServerLimits.heapForClients() / HEAP_PER_CONNECTION);
        return (int) Math.max(16, Math.min(fit, MOST_CONNECTIONS));
    }

    @Nullable
    AdminSettings admin() {
        Section admin = root.section("admin");
        Address listen = admin.optional("listen", this::toBind);
        Secret token = admin.optional("token", setting -> {
            if (setting.text().isBlank()) {
                setting.warn("is empty and counts as not set; give it a value to allow POSTs");
                throw Mistake.alreadyTold();
            }
            return Values.secret(setting);
        });
        return listen == null ? null : new AdminSettings(listen, token);
    }

    ResolverSettings resolver() {
        Section resolver = root.section("resolver");
        return new ResolverSettings(
                resolver.nonEmptyList("servers", ServerReader::nameServer),
                resolver.get("timeout", Quantities::duration, "2s"),
                resolver.get("ipv6", Values::flag, "true"),
                resolver.optional("valid", Quantities::duration),
                resolver.get("stale", Quantities::durationOrZero, "1h"));
    }

    private static InetSocketAddress nameServer(Setting setting) {
        String text = Values.word(setting);
        Address address =
                IpAddress.parse(text) != null ? new Address(text, DNS_PORT) : Addresses.address(text, DNS_PORT);
        return new InetSocketAddress(Addresses.ip(address.host()), address.port());
    }
}
