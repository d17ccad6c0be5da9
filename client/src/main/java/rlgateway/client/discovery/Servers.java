package rlgateway.client.discovery;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Where a client learns whom to ask. Thread-safe, so that many clients can share one. */
public interface Servers {
    /** Null while no server is known. */
    @Nullable
    Membership current();

    /** Completes when the first search has ended or timed out. Requests wait for that, and never afterwards. */
    default CompletableFuture<?> ready() {
        return CompletableFuture.completedFuture(true);
    }

    /** Why no server is known. */
    default String problem() {
        return "no server is known";
    }

    /** A request got no usable answer, which may mean that the servers have changed. */
    default void suspect() {}
}
