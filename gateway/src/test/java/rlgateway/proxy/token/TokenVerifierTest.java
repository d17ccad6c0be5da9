package rlgateway.proxy.token;

import static org.assertj.core.api.Assertions.assertThat;
import static rlgateway.rules.token.TestIssuer.claims;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerResponse;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import rlgateway.client.dns.ResolverSettings;
import rlgateway.rules.Events;
import rlgateway.rules.settings.JwtSettings;
import rlgateway.rules.token.TestIssuer;

class TokenVerifierTest {
    private static final Vertx VERTX = Vertx.vertx();
    private static final Duration NEVER = Duration.ofHours(1);
    private static final Duration SOON = Duration.ofMillis(20);
    private static final TestIssuer OLD = new TestIssuer("ES256", "old");
    private static final TestIssuer NEW = new TestIssuer("ES256", "new");

    private final AtomicInteger fetches = new AtomicInteger();
    private final BlockingQueue<String> events = new LinkedBlockingQueue<>();
    private volatile Handler<HttpServerResponse> provider = response -> response.end(TestIssuer.jwks(OLD));
    private volatile Duration skew = Duration.ZERO;
    private TokenVerifier verifier;

    private void start(Duration refresh, Duration gap) {
        int port = VERTX.createHttpServer()
                .requestHandler(request -> {
                    fetches.incrementAndGet();
                    provider.handle(request.response());
                })
                .listen(0, "127.0.0.1")
                .await()
                .actualPort();
        URI url = URI.create("http://127.0.0.1:" + port + "/keys");
        var resolver = ResolverSettings.DEFAULTS.withServers(
                List.of(new InetSocketAddress(InetAddress.getLoopbackAddress(), port)));
        Events log = (level, name, fields) -> events.add(name + List.of(fields));
        verifier = new TokenVerifier(
                VERTX,
                new JwtSettings(null, url, TestIssuer.ISSUER, List.of(TestIssuer.AUDIENCE)),
                new FetchedKeys(VERTX, url, resolver, new FetchedKeys.Schedule(refresh, gap), log),
                () -> Instant.now().plus(skew),
                log);
        verifier.ready().await();
    }

    @AfterEach
    void closeVerifier() {
        if (verifier != null) {
            verifier.close();
        }
    }

    @AfterAll
    static void closeVertx() {
        VERTX.close().await();
    }

    private void provideUntil(String event, Handler<HttpServerResponse> answer) throws InterruptedException {
        events.clear();
        provider = answer;
        String seen;
        do {
            seen = events.poll(30, TimeUnit.SECONDS);
            assertThat(seen).as("an event with " + event).isNotNull();
        } while (!seen.contains(event));
    }

    @Test
    void aTokenIsCheckedOnceAndThenAnsweredAtOnceUntilItExpires() throws Exception {
        start(NEVER, NEVER);
        String token = OLD.token(claims("ann"));
        Context caller = VERTX.getOrCreateContext();
        var answeredOn = new CompletableFuture<Context>();
        caller.runOnContext(v -> verifier.verify(token).onSuccess(c -> answeredOn.complete(Vertx.currentContext())));

        assertThat(answeredOn.get()).isSameAs(caller);
        assertThat(verifier.verify(token).result()).containsEntry("sub", "ann");
        assertThat(verifier.verify("junk").succeeded()).isTrue();
        skew = Duration.ofHours(2);
        assertThat(verifier.verify(token).await()).isNull();
    }

    @Test
    void aCachedSignatureDoesNotVouchForOtherClaims() {
        start(NEVER, NEVER);
        String ann = OLD.token(claims("ann"));
        String bob = OLD.token(claims("bob"));
        verifier.verify(ann).await();
        String forged = bob.substring(0, bob.lastIndexOf('.')) + ann.substring(ann.lastIndexOf('.'));
        assertThat(verifier.verify(forged).await()).isNull();
    }

    @Test
    void anUnknownKeyIsFetchedOnceAndTheWithdrawnOneStopsWorking() {
        start(NEVER, NEVER);
        String cached = OLD.token(claims("ann"));
        assertThat(verifier.verify(cached).await()).isNotNull();

        provider = response -> response.end(TestIssuer.jwks(NEW));
        assertThat(verifier.verify(NEW.token(claims("bob"))).await()).containsEntry("sub", "bob");
        for (int attempt = 0; attempt < 50; attempt++) {
            assertThat(verifier.verify(cached).await()).isNull();
        }
        assertThat(fetches).hasValue(2);
    }

    @Test
    void theLastGoodKeysServeWhileTheProviderFails() throws Exception {
        start(SOON, SOON);
        provideUntil("status 302", response -> response.setStatusCode(302).end(TestIssuer.jwks(NEW)));
        provideUntil("not a JSON object", response -> response.end("<html>"));
        provideUntil("larger than", response -> response.end(" ".repeat(2 << 20)));
        assertThat(verifier.verify(OLD.token(claims("ann"))).await()).isNotNull();

        provideUntil("jwks_changed", response -> response.end("{\"keys\": []}"));
        assertThat(verifier.verify(OLD.token(claims("ann"))).await()).isNull();
    }

    @Test
    void itStartsWhileTheProviderIsDownAndRecovers() throws Exception {
        provider = HttpServerResponse::reset;
        start(NEVER, SOON);
        assertThat(verifier.verify(OLD.token(claims("ann"))).await()).isNull();
        provideUntil("jwks_changed", response -> response.end(TestIssuer.jwks(OLD)));
        assertThat(verifier.verify(OLD.token(claims("ann"))).await()).isNotNull();
    }

    @Test
    void aRequestDoesNotWaitOutASilentProvider() {
        start(NEVER, NEVER);
        provider = response -> {};
        assertThat(verifier.verify(NEW.token(claims("bob"))).await()).isNull();
    }

    @Test
    void theCacheKeepsATokenInUseAndForgetsTheRest() {
        var cache = new TokenCache(10_000);
        var entry = new TokenCache.Entry(Future.succeededFuture(Map.of()), Long.MAX_VALUE, null);
        cache.put("in use", entry);
        List<String> others =
                IntStream.range(0, 1_000).mapToObj("%0100d"::formatted).toList();
        for (String other : others) {
            cache.put(other, entry);
            assertThat(cache.get("in use")).isSameAs(entry);
        }
        assertThat(others.stream().filter(other -> cache.get(other) != null)).hasSizeBetween(1, 25);
    }
}
