package rlgateway.client;

import io.vertx.core.Context;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.internal.ContextInternal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import rlgateway.client.discovery.Discovery;
import rlgateway.client.discovery.Membership;
import rlgateway.client.discovery.Servers;
import rlgateway.client.dns.DnsResolver;
import rlgateway.client.dns.ResolverSettings;
import rlgateway.client.key.ApiKey;
import rlgateway.client.udp.PortRange;
import rlgateway.client.wire.Codec;

/**
 * Asks Ratelimitly for verdicts and reports latencies, over one socket on one event loop. Any thread may call it; calls
 * from its own loop cost no lock and no hop. Results arrive on that loop, so their handlers must not block.
 */
public final class RatelimitlyClient implements AutoCloseable {
    private final ClientLoop loop;
    private final List<Runnable> owned;

    private RatelimitlyClient(ClientLoop loop, List<Runnable> owned) {
        this.loop = loop;
        this.owned = owned;
    }

    public static Builder builder(ApiKey key) {
        return new Builder(key);
    }

    /** The handler is called exactly once, and on an open client never from inside this call. */
    public Call request(Request request, Handler<Result> onResult) {
        return loop.request(request, onResult);
    }

    /** The future holds a {@link Result} even when the request fails. Cancelling it cancels the request. */
    public CompletableFuture<Result> request(Request request) {
        var result = new CompletableFuture<Result>();
        Call call = request(request, result::complete);
        var unused = result.exceptionally(cancelled -> {
            call.cancel();
            return null;
        });
        return result;
    }

    /** Sends a sample once to every server. Nothing answers it, and it needs no request before it. */
    public void report(Tracker tracker, Duration latency) {
        report(List.of(new Sample(tracker, latency)));
    }

    /** Sends samples of different trackers in as few datagrams as hold them. */
    public void report(List<Sample> samples) {
        loop.report(List.copyOf(samples));
    }

    /** Refuses new requests, lets those under way end, sends the reports already made, and then frees everything. */
    public CompletableFuture<Void> closeAsync() {
        return loop.close().thenRun(() -> owned.forEach(Runnable::run));
    }

    /** As {@link #closeAsync}, and waits for it unless called on an event loop. */
    @Override
    public void close() {
        CompletableFuture<Void> closed = closeAsync();
        if (!Context.isOnEventLoopThread()) {
            closed.join();
        }
    }

    public static final class Builder {
        private final ApiKey key;
        private String tenant;
        private RequestPolicy policy = RequestPolicy.DEFAULT;
        private ResolverSettings resolver = ResolverSettings.DEFAULTS;
        private PortRange steeringPorts = PortRange.DYNAMIC;
        private ClientEvents events = ClientEvents.NONE;
        private @Nullable InetAddress bind;
        private @Nullable Servers servers;
        private @Nullable Context context;

        private Builder(ApiKey key) {
            this.key = key;
            this.tenant = key.defaultTenant();
        }

        /** The DNS domain that lists the servers. By default it follows from the key. */
        public Builder tenant(String tenant) {
            this.tenant = tenant;
            return this;
        }

        public Builder policy(RequestPolicy policy) {
            this.policy = policy;
            return this;
        }

        public Builder resolver(ResolverSettings resolver) {
            this.resolver = resolver;
            return this;
        }

        /** The local address to send from; null lets the kernel choose. */
        public Builder bind(@Nullable InetAddress bind) {
            this.bind = bind;
            return this;
        }

        /** The source ports to move among when a server asks; by default 49152 to 65535. */
        public Builder steeringPorts(int first, int last) {
            this.steeringPorts = new PortRange(first, last);
            return this;
        }

        public Builder events(ClientEvents events) {
            this.events = events;
            return this;
        }

        /** Shares a {@link Discovery} among clients, in place of a tenant and resolver. It stays the caller's to close. */
        public Builder servers(Servers servers) {
            this.servers = servers;
            return this;
        }

        /** One server and no DNS, for tests and examples. The real service is found only through discovery. */
        public Builder fixedEndpoint(InetSocketAddress address) {
            Membership only = Membership.at(address);
            return servers(() -> only);
        }

        /** Runs on the event loop of this Vert.x context. Without one, the client starts a loop of its own. */
        public Builder context(Context context) {
            this.context = context;
            return this;
        }

        /**
         * Returns at once. Requests made before the first discovery has ended wait for it.
         *
         * @throws IllegalArgumentException if the policy's horizon is more than the key allows
         */
        public RatelimitlyClient build() {
            new KeyLimits(key).checkHorizon(policy).ifPresent(problem -> {
                throw new IllegalArgumentException(problem);
            });
            Codec.warmUp(key);
            var owned = new ArrayList<Runnable>();
            var loop = new ClientLoop(
                    ((ContextInternal) (context != null ? context : ownContext(owned))).unwrap(),
                    new ClientLoop.Settings(key, policy, bind, steeringPorts, events),
                    servers != null ? servers : ownDiscovery(owned));
            loop.start();
            return new RatelimitlyClient(loop, owned);
        }

        private static Context ownContext(List<Runnable> owned) {
            Vertx vertx = Vertx.vertx(new VertxOptions()
                    .setEventLoopPoolSize(1)
                    .setPreferNativeTransport(true)
                    .setUseDaemonThread(true));
            owned.add(vertx::close);
            return vertx.getOrCreateContext();
        }

        private Servers ownDiscovery(List<Runnable> owned) {
            var dns = new DnsResolver(resolver);
            owned.add(dns::close);
            return new Discovery(dns, tenant, events);
        }
    }
}
