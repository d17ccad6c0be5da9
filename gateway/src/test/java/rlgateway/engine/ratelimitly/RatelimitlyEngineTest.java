package rlgateway.engine.ratelimitly;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import rlgateway.client.Bucket;
import rlgateway.client.RequestPolicy;
import rlgateway.client.dns.DnsResolver;
import rlgateway.client.wire.Pdu;
import rlgateway.engine.Claim;
import rlgateway.engine.Counter;
import rlgateway.engine.Engine;
import rlgateway.engine.EngineContractTest;
import rlgateway.engine.Standing;
import rlgateway.engine.Verdict;
import rlgateway.responder.Responder;
import rlgateway.rules.Events;
import rlgateway.rules.Key;
import rlgateway.rules.Rate;
import rlgateway.rules.settings.RatelimitlySettings;

class RatelimitlyEngineTest extends EngineContractTest {
    private static final AtomicLong NANOS = new AtomicLong();

    private static Responder responder;
    private static DnsResolver resolver;
    private static RatelimitlyService service;
    private static Vertx vertx;
    private static Context worker;

    private final Engine engine = service.engineFor(worker);

    @BeforeAll
    static void start() {
        responder = Responder.builder().clock(NANOS::get).start();
        resolver = new DnsResolver(responder.dns().resolverSettings().withTimeout(Duration.ofSeconds(20)));
        var patient = RequestPolicy.standard(Duration.ofMillis(650));
        service = new RatelimitlyService(
                new RatelimitlySettings(responder.key(), responder.tenant(), null, patient), resolver, Events.NONE);
        vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1).setPreferNativeTransport(true));
        worker = vertx.getOrCreateContext();
    }

    @AfterEach
    void closeEngine() {
        boolean closed = ask(done -> engine.close(() -> done.accept(true)));
        assertThat(closed).isTrue();
        responder.reset();
    }

    @AfterAll
    static void stop() {
        vertx.close().await();
        resolver.close();
        responder.close();
    }

    @Override
    protected Engine engine() {
        return engine;
    }

    @Override
    protected void advance(Duration time) {
        NANOS.addAndGet(time.toNanos());
    }

    @Override
    protected void onWorker(Runnable step) {
        CompletableFuture.runAsync(step, task -> worker.runOnContext(turn -> task.run()))
                .join();
    }

    /** The server takes datagrams in order, so one verdict shows that the reports before it have arrived. */
    @Override
    protected void flush() {
        decide(tokens("flush", "a", 1_000_000, MINUTE, 1));
    }

    @Test
    void plainKeysAndWireNamesAreTheBucketsThatAnApplicationWouldName() {
        var rate = new Rate(5, 1000);
        var key = new Key(List.of("café"), false);
        decide(
                new Claim.Tokens(new Counter("api", key, false, null), rate, 1),
                new Claim.Tokens(new Counter("other", key, false, "v1|ip=::1"), rate, 1));

        assertThat(responder.requests().get(0).resources())
                .extracting(Pdu.ResourceBlock::id)
                .containsExactly(
                        Bucket.of("api:café", 5, SECOND).id(responder.key().dialect()),
                        Bucket.of("v1|ip=::1", 5, SECOND).id(responder.key().dialect()));
    }

    @Test
    void otherNamesAreStableSinceAChangeWouldResetEveryCount() {
        assertThat(HexFormat.of().formatHex(WireNames.of(new Counter("b", new Key(List.of("x"), true), false, null))))
                .isEqualTo("00" + "0000000000000005" + "0000006200000001" + "0000007800000001");
    }

    @Test
    void aShadowRuleNeverSpendsFromTheBucketOfItsWireName() {
        var key = new Key(List.of("a"), false);
        assertThat(WireNames.of(new Counter("b", key, true, "shared"))).isNotEqualTo("shared".getBytes(UTF_8));
    }

    @Test
    void estimatesTheRetryFromTheDeficit() {
        Claim four = tokens("estimate", "a", 10, MINUTE, 4);
        assertThat(allowed(four).standings()).containsExactly(new Standing(four, false, 6, 60_000, 0, 0));
        allowed(four);
        assertThat(denied(four)).containsExactly(new Standing(four, true, 2, 12_000, 12_000, 0));
    }

    @Test
    void aCancelledCallIsNeverAnsweredAndIfStillUnsentSpendsNothing() {
        Claim claim = tokens("cancelled", "a", 1, MINUTE, 1);
        var answers = new ArrayList<Verdict>();
        onWorker(() -> engine.decide(List.of(claim), "", answers::add).cancel());
        assertThat(allows(claim)).isTrue();
        assertThat(answers).isEmpty();
    }
}
