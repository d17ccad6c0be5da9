package rlgateway.engine.redis;

import io.vertx.core.Context;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import rlgateway.client.dns.DnsResolver;
import rlgateway.engine.Clock;
import rlgateway.engine.Engine;
import rlgateway.engine.Micros;
import rlgateway.rules.Events;
import rlgateway.rules.settings.RedisSettings;

/** What the workers of one process share about one store. Any thread may use it, but it is not made on a worker. */
public final class RedisService {
    final RedisSettings settings;
    final DnsResolver resolver;
    final Events events;
    final Clock clock;
    final AtomicLong resets = new AtomicLong();

    private final Duration grace;
    private final Queue<CompletableFuture<?>> warmUps = new ConcurrentLinkedQueue<>();
    private final Map<String, Set<Long>> thresholds = new ConcurrentHashMap<>();
    /** Workers are told apart, across all gateways, by numbers from a random start that fit in a double. */
    private final AtomicLong workers = new AtomicLong(new SecureRandom().nextLong() >>> 12);

    /** The store's own clock times every window, so the gateways' clocks need not agree. */
    public RedisService(RedisSettings settings, DnsResolver resolver, Events events) {
        this(settings, resolver, events, Clock.SYSTEM, Duration.ZERO);
    }

    /** @param grace if not zero, the script takes its time from {@code clock}, and keys live this much longer */
    RedisService(RedisSettings settings, DnsResolver resolver, Events events, Clock clock, Duration grace) {
        this.settings = settings;
        this.resolver = resolver;
        this.events = events;
        this.clock = clock;
        this.grace = grace;
        // Read from the jar now, so that no worker has to.
        Script.variant(0);
    }

    /** Makes a worker's engine, which starts to connect. */
    public Engine engineFor(Context worker) {
        var engine = new RedisEngine(this, worker);
        warmUps.add(engine.start());
        return engine;
    }

    /** Completes once every engine made so far has connected, or has failed to. */
    public CompletableFuture<Void> ready() {
        return CompletableFuture.allOf(warmUps.toArray(CompletableFuture<?>[]::new));
    }

    /** Gives the first numbers of each of a new worker's calls. */
    Supplier<long[]> newHeader() {
        long worker = workers.incrementAndGet();
        return () -> new long[] {worker, grace.isZero() ? 0 : Micros.now(clock), grace.toMillis()};
    }

    Set<Long> thresholdsOf(String tracker) {
        return thresholds.computeIfAbsent(tracker, name -> ConcurrentHashMap.newKeySet());
    }
}
