package rlgateway.client.dns;

import io.netty.util.NetUtil;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.xbill.DNS.AAAARecord;
import org.xbill.DNS.ARecord;
import org.xbill.DNS.Name;
import org.xbill.DNS.NameTooLongException;
import org.xbill.DNS.Record;
import org.xbill.DNS.ResolverConfig;
import org.xbill.DNS.SRVRecord;
import org.xbill.DNS.TextParseException;
import org.xbill.DNS.Type;
import org.xbill.DNS.hosts.HostsFileParser;

/**
 * A resolver without a cache. Its methods may be called from any thread and never block; results arrive on a thread
 * of its own. A lookup that finds nothing fails with a {@link DnsException}.
 */
public final class DnsResolver implements AutoCloseable {
    private static final Duration HOSTS_FILE_TTL = Duration.ofSeconds(5);
    private static final Duration LITERAL_TTL = Duration.ofDays(1);
    /** IPv4 first, and always in one order, so that a server that rotates its records changes nothing. */
    private static final Comparator<InetAddress> ADDRESS_ORDER = Comparator.comparing(
            InetAddress::getAddress,
            Comparator.<byte[]>comparingInt(bytes -> bytes.length).thenComparing(Arrays::compareUnsigned));

    private final ResolverSettings settings;
    private final List<Name> searchPath;
    private final int ndots;
    private final HostsFileParser hosts;
    private final NameServers servers;
    private final ScheduledThreadPoolExecutor thread = new ScheduledThreadPoolExecutor(
            1, new DefaultThreadFactory("rl-dns", true), new ThreadPoolExecutor.DiscardPolicy());

    /**
     * Reads the system's resolver configuration, so it is not for an event loop. If neither that nor the settings name
     * a server, the only one asked is port 53 of this host.
     */
    public DnsResolver(ResolverSettings settings) {
        this(settings, new ResolverConfig());
    }

    private DnsResolver(ResolverSettings settings, ResolverConfig system) {
        this(
                settings.servers().isEmpty() ? settings.withServers(system.servers()) : settings,
                system.searchPath(),
                system.ndots(),
                new HostsFileParser());
    }

    DnsResolver(ResolverSettings settings, List<Name> searchPath, int ndots, HostsFileParser hosts) {
        this.settings = settings;
        this.searchPath = List.copyOf(searchPath);
        this.ndots = ndots;
        this.hosts = hosts;
        this.servers = new NameServers(settings.servers(), settings.timeout(), thread);
        thread.setRemoveOnCancelPolicy(true);
    }

    /** The name servers in use, which is worth a log line at start. */
    public List<InetSocketAddress> servers() {
        return servers.addresses();
    }

    public ResolverSettings settings() {
        return settings;
    }

    /** Every address of a host: an IP literal, a name in the hosts file, or a name in DNS under the search path. */
    public CompletableFuture<Answer<List<InetAddress>>> addresses(String host) {
        InetAddress literal = NetUtil.createInetAddressFromIpAddressString(host);
        if (literal != null) {
            return CompletableFuture.completedFuture(new Answer<>(List.of(literal), LITERAL_TTL));
        }
        return onOwnThread(() -> {
            Name name = parse(host);
            List<InetAddress> listed = fromHostsFile(name);
            return listed.isEmpty()
                    ? search(host, candidates(name).iterator())
                    : CompletableFuture.completedFuture(new Answer<>(listed, HOSTS_FILE_TTL));
        });
    }

    /** The SRV records of a name, which is taken as absolute. */
    public CompletableFuture<Answer<List<Service>>> services(String name) {
        return onOwnThread(() -> servers.query(absolute(parse(name)), Type.SRV)).thenApply(records -> {
            if (records.isEmpty()) {
                throw new DnsException(name + " has no SRV record");
            }
            List<Service> services = records.stream()
                    .map(SRVRecord.class::cast)
                    .map(srv -> new Service(srv.getTarget().toString(), srv.getPort()))
                    .toList();
            return new Answer<>(services, shortestTtl(records));
        });
    }

    /** Keeps the addresses of a host fresh until the watch or this resolver is closed. */
    public Watch<List<InetAddress>> watchAddresses(String host, Watch.Listener<List<InetAddress>> listener) {
        return watch(() -> addresses(host), listener);
    }

    /** Keeps the result of any lookup fresh. Results are compared with {@code equals}. */
    public <T> Watch<T> watch(Supplier<CompletableFuture<Answer<T>>> lookup, Watch.Listener<T> listener) {
        var watch = new Watch<>(lookup, listener, settings, thread);
        watch.refreshSoon();
        return watch;
    }

    /** Ends every watch. Lookups under way may never complete. */
    @Override
    public void close() {
        thread.shutdownNow();
    }

    private <T> CompletableFuture<T> onOwnThread(Supplier<CompletableFuture<T>> step) {
        return CompletableFuture.completedFuture(step).thenComposeAsync(Supplier::get, thread);
    }

    private List<InetAddress> fromHostsFile(Name name) {
        var found = new ArrayList<InetAddress>();
        try {
            hosts.getAddressForHost(absolute(name), Type.A).ifPresent(found::add);
            if (settings.ipv6()) {
                hosts.getAddressForHost(absolute(name), Type.AAAA).ifPresent(found::add);
            }
        } catch (IOException unreadable) {
            // As in the C library, a hosts file that cannot be read leaves the name to DNS.
            return List.of();
        }
        return List.copyOf(found);
    }

    /** The names to try, in resolv.conf's order. LookupSession would search for A and AAAA apart and mix two hosts. */
    private List<Name> candidates(Name name) {
        if (name.isAbsolute()) {
            return List.of(name);
        }
        var names = new ArrayList<Name>();
        for (Name suffix : searchPath) {
            if (name.length() + absolute(suffix).length() <= 255) {
                names.add(join(name, absolute(suffix)));
            }
        }
        names.add(name.labels() > ndots ? 0 : names.size(), absolute(name));
        return names;
    }

    private CompletableFuture<Answer<List<InetAddress>>> search(String host, Iterator<Name> names) {
        if (!names.hasNext()) {
            return CompletableFuture.failedFuture(new DnsException(host + " has no address"));
        }
        return addressRecords(names.next()).thenCompose(records -> {
            if (records.isEmpty()) {
                return search(host, names);
            }
            List<InetAddress> addresses = records.stream()
                    .map(found -> found instanceof ARecord a ? a.getAddress() : ((AAAARecord) found).getAddress())
                    .distinct()
                    .sorted(ADDRESS_ORDER)
                    .toList();
            return CompletableFuture.completedFuture(new Answer<>(addresses, shortestTtl(records)));
        });
    }

    private CompletableFuture<List<Record>> addressRecords(Name name) {
        CompletableFuture<List<Record>> v4 = servers.query(name, Type.A);
        if (!settings.ipv6()) {
            return v4;
        }
        CompletableFuture<List<Record>> v6 = servers.query(name, Type.AAAA);
        // Some servers mishandle AAAA queries, which must not cost a name its IPv4 addresses.
        return v4.thenCompose(a -> a.isEmpty()
                ? v6
                : v6.exceptionally(failure -> List.of())
                        .thenApply(
                                aaaa -> Stream.concat(a.stream(), aaaa.stream()).toList()));
    }

    private static Duration shortestTtl(List<Record> records) {
        return Duration.ofSeconds(
                records.stream().mapToLong(Record::getTTL).min().orElseThrow());
    }

    private static Name parse(String name) {
        try {
            // Lower case, because dnsjava compares names with the hosts file exactly.
            return Name.fromString(name).canonicalize();
        } catch (TextParseException e) {
            throw new DnsException("not a DNS name: " + e.getMessage());
        }
    }

    private static Name absolute(Name name) {
        return join(name, Name.root);
    }

    private static Name join(Name name, Name suffix) {
        try {
            return Name.concatenate(name, suffix);
        } catch (NameTooLongException e) {
            throw new DnsException(name + " is too long for a DNS name");
        }
    }
}
