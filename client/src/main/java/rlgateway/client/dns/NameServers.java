package rlgateway.client.dns;

import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.xbill.DNS.Name;
import org.xbill.DNS.Record;
import org.xbill.DNS.SimpleResolver;
import org.xbill.DNS.Type;
import org.xbill.DNS.lookup.LookupSession;
import org.xbill.DNS.lookup.NoSuchDomainException;
import org.xbill.DNS.lookup.NoSuchRRSetException;

/**
 * Asks name servers in turn, starting with the one that answered last. dnsjava's own failover does not move on from a
 * server that answers SERVFAIL or REFUSED.
 */
final class NameServers {
    private final List<InetSocketAddress> addresses;
    private final List<LookupSession> sessions;
    private final Duration timeout;
    private volatile int preferred;

    NameServers(List<InetSocketAddress> addresses, Duration timeout, Executor executor) {
        this.addresses = List.copyOf(addresses);
        this.timeout = timeout;
        this.sessions = addresses.stream()
                .map(address -> {
                    var resolver = new SimpleResolver(address);
                    resolver.setTimeout(timeout);
                    return LookupSession.builder()
                            .resolver(resolver)
                            .executor(executor)
                            .build();
                })
                .toList();
    }

    List<InetSocketAddress> addresses() {
        return addresses;
    }

    /** The records of an absolute name, after aliases; none if a server says that there are none. */
    CompletableFuture<List<Record>> query(Name name, int type) {
        return ask(name, type, preferred, sessions.size() - 1);
    }

    private CompletableFuture<List<Record>> ask(Name name, int type, int server, int othersLeft) {
        return sessions.get(server)
                .lookupAsync(name, type)
                .toCompletableFuture()
                // dnsjava looks at its own timeouts only about once a second.
                .orTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS)
                .thenApply(result -> result.getRecords().stream()
                        .filter(found -> found.getType() == type)
                        .toList())
                .exceptionallyCompose(failure -> {
                    Throwable cause = DnsException.unwrap(failure);
                    return cause instanceof NoSuchDomainException || cause instanceof NoSuchRRSetException
                            ? CompletableFuture.completedFuture(List.of())
                            : CompletableFuture.failedFuture(cause);
                })
                .thenApply(records -> {
                    preferred = server;
                    return records;
                })
                .exceptionallyCompose(failure -> othersLeft > 0
                        ? ask(name, type, (server + 1) % sessions.size(), othersLeft - 1)
                        : CompletableFuture.failedFuture(describe(name, type, server, DnsException.unwrap(failure))));
    }

    private DnsException describe(Name name, int type, int server, Throwable cause) {
        String what = cause instanceof TimeoutException || cause instanceof SocketTimeoutException
                ? "no answer in " + timeout.toMillis() + " ms"
                : cause.toString();
        return new DnsException("%s query for %s to name server %s: %s"
                .formatted(
                        Type.string(type),
                        name.toString(true),
                        NetUtil.toSocketAddressString(addresses.get(server)),
                        what));
    }
}
