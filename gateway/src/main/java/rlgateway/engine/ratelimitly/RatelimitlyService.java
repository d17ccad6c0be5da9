package rlgateway.engine.ratelimitly;

import io.vertx.core.Context;
import java.net.InetAddress;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import rlgateway.client.RatelimitlyClient;
import rlgateway.client.RequestPolicy;
import rlgateway.client.discovery.Discovery;
import rlgateway.client.dns.DnsResolver;
import rlgateway.client.key.ApiKey;
import rlgateway.client.wire.Codec;
import rlgateway.engine.Engine;
import rlgateway.rules.Events;

/** What all workers share of Ratelimitly: the settings, and one discovery that starts with the process. */
public final class RatelimitlyService implements AutoCloseable {
    private final ApiKey key;
    private final @Nullable InetAddress bind;
    private final RequestPolicy policy;
    private final Events events;
    private final Discovery discovery;

    /** Loads the cryptography so that no worker has to, and is therefore not for an event loop. */
    public RatelimitlyService(
            ApiKey key,
            String tenant,
            @Nullable InetAddress bind,
            RequestPolicy policy,
            DnsResolver resolver,
            Events events) {
        this.key = key;
        this.bind = bind;
        this.policy = policy;
        this.events = events;
        events.info(
                "ratelimitly_settings",
                "key_id",
                key.idText(),
                "key_type",
                key.auth().prefix(),
                "dialect",
                key.dialect(),
                "tenant",
                tenant,
                "bind",
                bind == null ? "any" : bind.getHostAddress(),
                "unit_ms",
                policy.unit().toMillis(),
                "replays",
                policy.replays(),
                "horizon_ms",
                policy.horizon().toMillis());
        discovery = new Discovery(resolver, tenant, new Diagnostics(events));
        Codec.warmUp(key);
    }

    /** Completes when the first discovery has ended or timed out. After that no request waits for DNS. */
    public CompletableFuture<Boolean> ready() {
        return discovery.ready();
    }

    /** The engine of the worker that runs on this context. It opens its socket when it is first used. */
    public Engine engineFor(Context worker) {
        return new RatelimitlyEngine(
                () -> RatelimitlyClient.builder(key)
                        .context(worker)
                        .servers(discovery)
                        .bind(bind)
                        .policy(policy)
                        .events(new Diagnostics(events))
                        .build(),
                events);
    }

    /** Stops discovery. Engines that are still open go on with the servers last found. */
    @Override
    public void close() {
        discovery.close();
    }
}
