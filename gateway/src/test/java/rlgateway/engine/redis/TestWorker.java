package rlgateway.engine.redis;

import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.internal.VertxInternal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import rlgateway.client.dns.DnsResolver;
import rlgateway.client.dns.ResolverSettings;
import rlgateway.engine.Claim;
import rlgateway.engine.Clock;
import rlgateway.engine.Counter;
import rlgateway.engine.Verdict;
import rlgateway.rules.Events;
import rlgateway.rules.Key;
import rlgateway.rules.Rate;
import rlgateway.rules.Scope;
import rlgateway.rules.Tracker;
import rlgateway.rules.settings.RedisSettings;

/** An engine on an event loop, with methods that a test's thread can call and wait for. */
final class TestWorker implements AutoCloseable {
    static final Duration PATIENT = Duration.ofSeconds(20);
    static final Vertx VERTX = Vertx.vertx();
    /** For tests that name servers by address, so its name server is never asked. */
    static final DnsResolver NO_DNS = new DnsResolver(ResolverSettings.DEFAULTS.withServers(
            List.of(new InetSocketAddress(InetAddress.getLoopbackAddress(), RedisServer.freePort()))));

    final RedisEngine engine;
    private final Context context = ((VertxInternal) VERTX).createEventLoopContext();

    /** Keeps each event as one line. */
    static final class Log implements Events {
        final Queue<String> lines = new ConcurrentLinkedQueue<>();

        @Override
        public void emit(Level level, String name, Object... fields) {
            lines.add(name + Arrays.stream(fields).map(field -> " " + field).collect(Collectors.joining()));
        }

        long count(String name) {
            return lines.stream().filter(line -> line.startsWith(name)).count();
        }
    }

    TestWorker(RedisService service) {
        engine = (RedisEngine) service.engineFor(context);
        service.ready().join();
    }

    static TestWorker of(RedisSettings settings) {
        return of(settings, Events.NONE);
    }

    static TestWorker of(RedisSettings settings, Events events) {
        return new TestWorker(new RedisService(settings, NO_DNS, events));
    }

    static RedisService onClock(RedisSettings settings, Clock clock) {
        return new RedisService(settings, NO_DNS, Events.NONE, clock, Duration.ofMinutes(10));
    }

    static RedisSettings settings(RedisServer server) {
        return settings(new RedisSettings.Single(server.address()), PATIENT);
    }

    /** With a prefix of its own, and leases that no test outlives. */
    static RedisSettings settings(RedisSettings.Deployment deployment, Duration timeout) {
        return new RedisSettings(
                deployment, RedisSettings.Login.NONE, 0, null, timeout, "t" + UUID.randomUUID(), Duration.ofDays(9999));
    }

    static Counter counter(String bucket, String key) {
        return new Counter(bucket, new Key(List.of(key), false), false, null);
    }

    static Claim.Tokens hourly(String key, long limit) {
        return new Claim.Tokens(counter("hourly", key), new Rate(limit, 3_600_000), 1);
    }

    static Tracker tracker(String name, Duration ttl, int most, int least) {
        return new Tracker(name, ttl, most, least, 32, Tracker.Measure.HEAD, false, Scope.ENGINE, name);
    }

    Verdict decide(Claim... claims) {
        return await(answer -> engine.decide(List.of(claims), "", answer));
    }

    boolean allows(Claim... claims) {
        return decide(claims) instanceof Verdict.Allowed;
    }

    /** Asks for all in one turn of the event loop. */
    List<Verdict> decideTogether(List<List<Claim>> requests) {
        List<CompletableFuture<Verdict>> answers =
                requests.stream().map(each -> new CompletableFuture<Verdict>()).toList();
        run(() -> {
            for (int at = 0; at < requests.size(); at++) {
                engine.decide(requests.get(at), "", answers.get(at)::complete);
            }
        });
        return answers.stream().map(CompletableFuture::join).toList();
    }

    boolean reset(Claim.Tokens claim) {
        return await(done -> engine.reset(claim.counter(), Set.of(claim.rate().windowMillis()), done));
    }

    /** Returns once the store has what the task sent. */
    void run(Runnable task) {
        this.<Boolean>await(done -> {
            task.run();
            engine.whenIdle(() -> done.accept(true));
        });
    }

    <T> T await(Consumer<Consumer<T>> step) {
        var result = new CompletableFuture<T>();
        context.runOnContext(now -> {
            try {
                step.accept(result::complete);
            } catch (RuntimeException | AssertionError thrown) {
                result.completeExceptionally(thrown);
            }
        });
        return result.orTimeout(60, TimeUnit.SECONDS).join();
    }

    @Override
    public void close() {
        this.<Boolean>await(done -> engine.close(() -> done.accept(true)));
    }
}
