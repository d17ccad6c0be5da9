package rlgateway.client.dns;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An answer that is looked up again whenever its TTL ends, and outlives it for a while if DNS fails. Thread-safe. */
public final class Watch<T> implements AutoCloseable {
    /** The least time between lookups, so that neither an outage nor a TTL of 0 floods DNS. */
    private static final Duration SHORTEST_PAUSE = Duration.ofSeconds(1);

    /** Called on the resolver's thread, one call at a time. It must not block. */
    public interface Listener<T> {
        /** The first answer, a different one, or null once the last good one is too stale to serve. */
        void changed(@Nullable T value);

        /** A lookup failed; the next follows within a second. */
        default void failed(DnsException cause) {}
    }

    private final Supplier<CompletableFuture<Answer<T>>> lookup;
    private final Listener<T> listener;
    private final ResolverSettings settings;
    private final ScheduledExecutorService thread;
    private final CompletableFuture<Boolean> firstLookup = new CompletableFuture<>();
    private final AtomicBoolean refreshDue = new AtomicBoolean();
    private volatile @Nullable T current;
    private volatile @Nullable DnsException failure;
    private volatile boolean closed;

    // Only the resolver's thread touches these.
    private @Nullable Future<?> nextLookup;
    private long lastStartedAt;
    private long lastEndedAt;
    private long servesUntil;

    Watch(
            Supplier<CompletableFuture<Answer<T>>> lookup,
            Listener<T> listener,
            ResolverSettings settings,
            ScheduledExecutorService thread) {
        this.lookup = lookup;
        this.listener = listener;
        this.settings = settings;
        this.thread = thread;
        this.lastEndedAt = System.nanoTime() - SHORTEST_PAUSE.toNanos();
    }

    /** The answer to use now, or null if there is none. One volatile read. */
    public @Nullable T current() {
        return current;
    }

    /** Why the latest lookup failed, or null if it did not. */
    public @Nullable DnsException failure() {
        return failure;
    }

    /** Completes, after the listener has heard of it, with whether the first lookup found an answer. */
    public CompletableFuture<Boolean> firstLookup() {
        return firstLookup.copy();
    }

    /** Looks again before the TTL ends, as when the addresses have stopped answering. At most one lookup a second. */
    public void refreshSoon() {
        if (!refreshDue.get() && refreshDue.compareAndSet(false, true)) {
            thread.execute(() -> {
                if (refreshDue.get() && (nextLookup == null || nextLookup.cancel(false))) {
                    lookUpIn(SHORTEST_PAUSE.minusNanos(System.nanoTime() - lastEndedAt));
                }
            });
        }
    }

    @Override
    public void close() {
        closed = true;
        firstLookup.complete(false);
        thread.execute(() -> {
            if (nextLookup != null) {
                nextLookup.cancel(false);
            }
        });
    }

    private void lookUpIn(Duration delay) {
        if (!closed) {
            nextLookup = thread.schedule(this::lookUp, delay.toNanos(), TimeUnit.NANOSECONDS);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Both outcomes are handled by the last stage.
    private void lookUp() {
        lastStartedAt = System.nanoTime();
        lookup.get().whenCompleteAsync(this::ended, thread);
    }

    private void ended(@Nullable Answer<T> answer, Throwable thrown) {
        if (closed) {
            return;
        }
        lastEndedAt = System.nanoTime();
        refreshDue.set(false);
        try {
            if (answer != null) {
                accept(answer);
            } else {
                serveStale(DnsException.from(thrown));
            }
        } finally {
            firstLookup.complete(answer != null);
        }
    }

    private void accept(Answer<T> answer) {
        Duration valid = settings.valid();
        if (valid == null) {
            valid = answer.ttl().compareTo(SHORTEST_PAUSE) > 0 ? answer.ttl() : SHORTEST_PAUSE;
        }
        lookUpIn(valid);
        servesUntil = lastEndedAt + valid.plus(settings.stale()).toNanos();
        failure = null;
        if (!answer.value().equals(current)) {
            current = answer.value();
            listener.changed(answer.value());
        }
    }

    private void serveStale(DnsException cause) {
        Duration valid = settings.valid();
        Duration pause = valid != null && valid.compareTo(SHORTEST_PAUSE) < 0 ? valid : SHORTEST_PAUSE;
        // A lookup that timed out has had its pause already.
        lookUpIn(pause.minusNanos(lastEndedAt - lastStartedAt));
        failure = cause;
        if (current != null && lastEndedAt - servesUntil >= 0) {
            current = null;
            listener.changed(null);
        }
        listener.failed(cause);
    }
}
