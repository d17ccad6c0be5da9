package rlgateway.proxy.token;

import io.vertx.core.AsyncResult;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.net.URI;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import rlgateway.client.dns.ResolverSettings;
import rlgateway.rules.Causes;
import rlgateway.rules.Events;
import rlgateway.rules.token.KeySet;

/** The keys at {@code jwks-url}, kept fresh in the background. While fetching fails, the last good keys serve. */
final class FetchedKeys implements KeySource {
    /**
     * @param refresh bounds how long a withdrawn key still verifies
     * @param gap the least time between fetches that clients cause, and the wait after a failure
     */
    record Schedule(Duration refresh, Duration gap) {
        static final Schedule DEFAULT = new Schedule(Duration.ofMinutes(1), Duration.ofSeconds(5));
    }

    private final Context context;
    private final String host;
    private final KeyDownload download;
    private final Schedule schedule;
    private final Events events;
    private final Future<Void> first;

    private volatile KeySet keys = KeySet.EMPTY;
    private @Nullable Future<Void> underWay;
    private long nextDemandNanos = System.nanoTime();
    private long timer = -1;
    private boolean closed;

    FetchedKeys(Vertx vertx, URI url, ResolverSettings resolver, Schedule schedule, Events events) {
        this.context = vertx.getOrCreateContext();
        // Events name the host alone, since the rest of a URL can hold a credential.
        this.host = url.getHost();
        this.download = new KeyDownload(context, url, resolver);
        this.schedule = schedule;
        this.events = events;
        this.first = fetch();
    }

    @Override
    public KeySet current() {
        return keys;
    }

    @Override
    public Future<Void> ready() {
        return first;
    }

    @Override
    public synchronized @Nullable Future<Void> lookAgain() {
        long now = System.nanoTime();
        if (underWay != null || closed || now - nextDemandNanos < 0) {
            return underWay;
        }
        nextDemandNanos = now + schedule.gap().toNanos();
        return fetch();
    }

    private synchronized Future<Void> fetch() {
        if (underWay != null) {
            return underWay;
        }
        Promise<Void> ended = Promise.promise();
        underWay = ended.future();
        context.runOnContext(start -> download.get()
                .compose(json -> context.executeBlocking(() -> KeySet.ofPublished(json), false))
                .onComplete(result -> {
                    fetched(result);
                    ended.complete();
                }));
        return ended.future();
    }

    private synchronized void fetched(AsyncResult<KeySet> result) {
        underWay = null;
        if (closed) {
            return;
        }
        if (result.failed()) {
            events.warn("jwks_fetch_failed", "host", host, "cause", Causes.plain(result.cause()));
        } else {
            adopt(result.result());
        }
        Duration wait = result.failed() ? schedule.gap() : schedule.refresh();
        context.owner().cancelTimer(timer);
        timer = context.owner().setTimer(wait.toMillis(), due -> fetch());
    }

    private void adopt(KeySet fetched) {
        KeySet before = keys;
        keys = fetched;
        if (!fetched.skipped().equals(before.skipped()) && !fetched.skipped().isEmpty()) {
            events.warn("jwks_keys_skipped", "host", host, "cause", String.join(", ", fetched.skipped()));
        }
        if (!fetched.hasSameKeys(before)) {
            events.info("jwks_changed", "host", host);
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        context.owner().cancelTimer(timer);
        download.close();
    }
}
