package rlgateway.app;

import io.netty.util.NetUtil;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import rlgateway.admission.SharedAdmission;
import rlgateway.client.dns.DnsResolver;
import rlgateway.client.dns.ResolverSettings;
import rlgateway.engine.local.LocalEngine;
import rlgateway.observe.RequestObserver;
import rlgateway.proxy.Setup;
import rlgateway.proxy.token.TokenVerifier;
import rlgateway.proxy.upstream.Servers;
import rlgateway.rules.Events;
import rlgateway.rules.Upstream;
import rlgateway.rules.settings.Configuration;
import rlgateway.rules.settings.EngineSettings;
import rlgateway.rules.settings.JwtSettings;

/** Builds a configuration's engine clients, upstreams and token verifier, or keeps those that it has not changed. */
final class Deployer {
    /** First look-ups and fetches end sooner by their own timeouts. The gateway starts whether or not they succeed. */
    private static final Duration MAX_WARM_UP = Duration.ofSeconds(10);

    private final Resources resources = new Resources();
    private final Workers workers;
    private final LocalEngine local;
    private final SharedAdmission shared;
    private final List<RequestObserver> observers;
    private final Events events;

    /** Deployments and engine clients that have yet to be let go of. */
    private final Set<CompletableFuture<Void>> closing = ConcurrentHashMap.newKeySet();

    /** @param observers one for each worker */
    Deployer(
            Workers workers,
            LocalEngine local,
            SharedAdmission shared,
            List<RequestObserver> observers,
            Events events) {
        this.workers = workers;
        this.local = local;
        this.shared = shared;
        this.observers = observers;
        this.events = events;
    }

    /** Returns once the first request would find everything warm. What it holds is freed as the workers let go of it. */
    Deployment build(Configuration configuration) {
        Resources.Holder holder = resources.newHolder();
        try {
            return build(configuration, holder);
        } catch (RuntimeException failure) {
            holder.release();
            throw failure;
        }
    }

    private Deployment build(Configuration configuration, Resources.Holder holder) {
        ResolverSettings dns = configuration.resolver();
        List<CompletableFuture<?>> warmUps = new ArrayList<>();
        Map<String, Servers> upstreams = new LinkedHashMap<>();
        for (Upstream upstream : configuration.upstreams()) {
            Servers servers = holder.hold(
                    Servers.class,
                    List.of(upstream, dns),
                    own -> new Servers(upstream, resolver(own, dns), events),
                    Servers::close);
            upstreams.put(upstream.name(), servers);
            warmUps.add(servers.firstLookups());
        }
        JwtSettings jwt = configuration.jwt();
        TokenVerifier tokens = jwt == null
                ? null
                : holder.hold(
                        TokenVerifier.class,
                        List.of(jwt, dns),
                        own -> TokenVerifier.create(workers.vertx(), jwt, dns, events),
                        TokenVerifier::close);
        if (tokens != null) {
            warmUps.add(tokens.ready().toCompletionStage().toCompletableFuture());
        }
        Admissions admissions = admissions(configuration.engine(), dns, holder);
        warmUps.add(admissions.ready());
        awaitAll(warmUps, MAX_WARM_UP);

        CompletableFuture<Void> released = track(new CompletableFuture<>());
        AtomicInteger users = new AtomicInteger(workers.all().size());
        Runnable unused = () -> {
            if (users.decrementAndGet() == 0) {
                released.completeAsync(() -> {
                    holder.release();
                    return null;
                });
            }
        };
        return new Deployment(
                configuration,
                workers.all().stream()
                        .map(worker -> new Setup(
                                configuration,
                                admissions.of(worker),
                                tokens,
                                upstreams,
                                observers.get(worker.index()),
                                unused))
                        .toList(),
                upstreams);
    }

    private Admissions admissions(EngineSettings engine, ResolverSettings dns, Resources.Holder holder) {
        local.maxKeys(engine.maxKeys());
        shared.configure(engine);
        return holder.hold(
                Admissions.class,
                List.of(engine.store(), dns),
                own -> new Admissions(
                        EngineService.start(engine.store(), local, resolver(own, dns), events),
                        !(engine.store() instanceof EngineSettings.Local),
                        shared,
                        workers.all()),
                admissions -> {
                    var unused = track(admissions.close());
                });
    }

    private Supplier<DnsResolver> resolver(Resources.Holder holder, ResolverSettings settings) {
        return () -> holder.hold(
                DnsResolver.class,
                settings,
                own -> {
                    DnsResolver resolver = new DnsResolver(settings);
                    events.info(
                            "resolver_started",
                            "servers",
                            resolver.servers().stream()
                                    .map(NetUtil::toSocketAddressString)
                                    .toList());
                    return resolver;
                },
                DnsResolver::close);
    }

    private CompletableFuture<Void> track(CompletableFuture<Void> pending) {
        closing.add(pending);
        closing.removeIf(CompletableFuture::isDone);
        return pending;
    }

    /** After a drain: gives the last log lines, slots and reports a moment to reach their places. */
    void awaitClosed(Duration timeout) {
        // Twice, since releasing a deployment is what starts to close its engine clients.
        awaitAll(List.copyOf(closing), timeout);
        awaitAll(List.copyOf(closing), timeout);
    }

    private static void awaitAll(List<? extends CompletableFuture<?>> futures, Duration timeout) {
        CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new))
                .handle((done, failure) -> true)
                .completeOnTimeout(false, timeout.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }
}
