package rlgateway.proxy.token;

import io.netty.util.concurrent.DefaultThreadFactory;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.internal.ContextInternal;
import java.time.InstantSource;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import rlgateway.client.dns.ResolverSettings;
import rlgateway.rules.Events;
import rlgateway.rules.settings.JwtSettings;
import rlgateway.rules.token.KeySet;
import rlgateway.rules.token.SigningKey;
import rlgateway.rules.token.Token;

/**
 * Verifies bearer tokens for every worker. A signature is checked once, on a thread of this class; after that the token
 * is answered from memory until it expires or its key is withdrawn.
 */
public final class TokenVerifier implements AutoCloseable {
    /** Forged tokens can keep these threads busy, so they get half of the cores at most. */
    private static final int THREADS = Math.max(1, Runtime.getRuntime().availableProcessors() / 2);
    /** About two seconds of the slowest signatures. */
    private static final int MAX_QUEUED = 2_048 * THREADS;

    private static final int MAX_WAITING_FOR_KEYS = 4_096;
    private static final long KEY_WAIT_MILLIS = 2_000;
    private static final long CACHE_BYTES = Runtime.getRuntime().maxMemory() / 16;
    private static final Future<@Nullable Map<String, String>> INVALID = Future.succeededFuture();

    private final Vertx vertx;
    private final JwtSettings settings;
    private final KeySource keys;
    private final InstantSource clock;
    private final Events events;
    private final TokenCache cache = new TokenCache(CACHE_BYTES);
    private final Semaphore waitingForKeys = new Semaphore(MAX_WAITING_FOR_KEYS);
    private final ThreadPoolExecutor signatures = new ThreadPoolExecutor(
            THREADS,
            THREADS,
            10,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(MAX_QUEUED),
            new DefaultThreadFactory("rl-jwt", true));

    TokenVerifier(Vertx vertx, JwtSettings settings, KeySource keys, InstantSource clock, Events events) {
        this.vertx = vertx;
        this.settings = settings;
        this.keys = keys;
        this.clock = clock;
        this.events = events;
        signatures.allowCoreThreadTimeOut(true);
    }

    /** Parses keys or reads the system's resolver configuration, so it is not for an event loop. */
    public static TokenVerifier create(Vertx vertx, JwtSettings settings, ResolverSettings resolver, Events events) {
        KeySource keys;
        if (settings.jwksUrl() != null) {
            keys = new FetchedKeys(vertx, settings.jwksUrl(), resolver, FetchedKeys.Schedule.DEFAULT, events);
        } else {
            KeySet fixed = KeySet.ofFile(Objects.requireNonNull(settings.jwks()).reveal());
            keys = () -> fixed;
        }
        return new TokenVerifier(vertx, settings, keys, InstantSource.system(), events);
    }

    /**
     * The token's claims, or null if it is invalid. The future never fails. It is already complete for a cached or
     * plainly invalid token, and otherwise completes on the caller's context.
     */
    public Future<@Nullable Map<String, String>> verify(String text) {
        long now = clock.millis();
        TokenCache.Entry known = cached(text, now);
        if (known != null) {
            return known.answer();
        }
        Token token = Token.parse(text);
        if (token == null) {
            return invalid("malformed");
        }
        String fault = token.fault(settings, now);
        if (fault != null) {
            return invalid(fault);
        }
        ContextInternal caller = (ContextInternal) vertx.getOrCreateContext();
        return keys.current().hasKeyFor(token) ? checkSignature(text, token, caller) : awaitKey(text, token, caller);
    }

    /** Completes when the first fetch of the keys has ended, well or not. */
    public Future<Void> ready() {
        return keys.ready();
    }

    /** Stops fetching keys. Requests that still hold this verifier are answered from the keys that it has. */
    @Override
    public void close() {
        // The signature threads end by themselves once idle.
        keys.close();
    }

    private TokenCache.@Nullable Entry cached(String text, long now) {
        TokenCache.Entry known = cache.get(text);
        return known != null && now < known.expiresAtMillis() && keys.current().contains(known.signer()) ? known : null;
    }

    private Future<@Nullable Map<String, String>> awaitKey(String text, Token token, ContextInternal caller) {
        Future<Void> fetch = keys.lookAgain();
        if (fetch == null || !waitingForKeys.tryAcquire()) {
            return checkIfKeyKnown(text, token, caller);
        }
        Promise<Void> waited = caller.promise();
        // The place is held until the fetch ends, because until then the fetch holds on to this request.
        fetch.onComplete(ended -> {
            waitingForKeys.release();
            waited.complete();
        });
        return waited.future()
                .timeout(KEY_WAIT_MILLIS, TimeUnit.MILLISECONDS)
                .transform(ended -> checkIfKeyKnown(text, token, caller));
    }

    private Future<@Nullable Map<String, String>> checkIfKeyKnown(String text, Token token, ContextInternal caller) {
        return keys.current().hasKeyFor(token) ? checkSignature(text, token, caller) : invalid("unknown key");
    }

    private Future<@Nullable Map<String, String>> checkSignature(String text, Token token, ContextInternal caller) {
        Promise<@Nullable Map<String, String>> answer = caller.promise();
        try {
            signatures.execute(() -> {
                try {
                    answer.complete(verifiedClaims(text, token).result());
                } finally {
                    answer.tryComplete();
                }
            });
        } catch (RejectedExecutionException full) {
            events.warn("jwt_overloaded", "queued", MAX_QUEUED);
            return INVALID;
        }
        return answer.future();
    }

    private Future<@Nullable Map<String, String>> verifiedClaims(String text, Token token) {
        // A client with a new token often opens several requests at once, and the first has verified it by now.
        TokenCache.Entry known = cached(text, clock.millis());
        if (known != null) {
            return known.answer();
        }
        SigningKey signer = keys.current().signerOf(token);
        if (signer == null) {
            return invalid("wrong signature");
        }
        Future<@Nullable Map<String, String>> claims = Future.succeededFuture(token.claims());
        cache.put(text, new TokenCache.Entry(claims, token.expiresAtMillis(), signer));
        return claims;
    }

    private Future<@Nullable Map<String, String>> invalid(String cause) {
        if (events.debugging()) {
            events.debug("jwt_invalid", "cause", cause);
        }
        return INVALID;
    }
}
