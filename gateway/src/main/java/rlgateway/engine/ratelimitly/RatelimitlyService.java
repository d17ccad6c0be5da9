package rlgateway.engine.ratelimitly;

import io.vertx.core.Context;
import java.net.InetAddress;
import java.util.concurrent.CompletableFuture;
import rlgateway.client.RatelimitlyClient;
import rlgateway.client.RequestPolicy;
import rlgateway.client.discovery.Discovery;
import rlgateway.client.dns.DnsResolver;
import rlgateway.client.key.ApiKey;
import rlgateway.client.wire.Codec;
import rlgateway.engine.Engine;
import rlgateway.rules.Events;
import rlgateway.rules.settings.RatelimitlySettings;

/** What all workers share of Ratelimitly: the settings, and one discovery that starts with the process. */
public final class RatelimitlyService implements AutoCloseable {
    private final RatelimitlySettings settings;
    private final Events events;
    private final Discovery discovery;

    /** Loads the cryptography so that no worker has to, and is therefore not for an event loop. */
    public RatelimitlyService(RatelimitlySettings settings, DnsResolver resolver, Events events) {
        this.settings = settings;
        this.events = events;
        ApiKey key = settings.key();
        InetAddress bind = settings.bind();
        RequestPolicy policy = settings.policy();
        events.info(
                "ratelimitly_settings",
                "key_id",
                key.idText(),
                "key_type",
                key.auth().prefix(),
                "dialect",
                key.dialect(),
                "tenant",
                settings.tenant(),
                "bind",
                bind == null ? "any" : bind.getHostAddress(),
                "unit_ms",
                policy.unit().toMillis(),
                "replays",
                policy.replays(),
                "horizon_ms",
                policy.horizon().toMillis());
        discovery = new Discovery(resolver, settings.tenant(), new ClientDiagnostics(events));
        Codec.warmUp(key);
    }

    /** Completes when the first discovery has ended or timed out. After that no request waits for DNS. */
    public CompletableFuture<Boolean> ready() {
        return discovery.ready();
    }

    /** The engine of the worker that runs on this context. It opens its socket when it is first used. */
    public Engine engineFor(Context worker) {
        return new RatelimitlyEngine(
                () -> RatelimitlyClient.builder(settings.key())
                        .context(worker)
                        .servers(discovery)
                        .bind(settings.bind())
                        .policy(settings.policy())
                        .events(new ClientDiagnostics(events))
                        .build(),
                events);
    }

    /** Stops discovery. Engines that are still open go on with the servers last found. */
    @Override
    public void close() {
        discovery.close();
    }
}
