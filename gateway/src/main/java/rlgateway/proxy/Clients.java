package rlgateway.proxy;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import rlgateway.engine.Cancellable;
import rlgateway.engine.Scheduler;

/**
 * One worker's open client connections, and their drain. Vert.x's own closes an idle connection under a request that is
 * on its way, and drops what a slow client has yet to read of a finished response.
 */
final class Clients {
    private final Set<ClientConnection> open = new HashSet<>();
    private @Nullable Promise<Integer> drained;

    void opened(ClientConnection connection) {
        open.add(connection);
    }

    void closed(ClientConnection connection) {
        open.remove(connection);
        if (drained != null && open.isEmpty()) {
            drained.tryComplete(0);
        }
    }

    /** Gives the number of connections that had to be cut at the timeout. */
    Future<Integer> drain(Duration timeout, Scheduler scheduler) {
        if (open.isEmpty()) {
            return Future.succeededFuture(0);
        }
        Promise<Integer> done = Promise.promise();
        drained = done;
        Cancellable timer = scheduler.after(timeout.toNanos(), () -> {
            List<ClientConnection> left = List.copyOf(open);
            drained = null;
            left.forEach(ClientConnection::abort);
            // After the turn in which their exchanges hear of it.
            scheduler.execute(() -> done.tryComplete(left.size()));
        });
        List.copyOf(open).forEach(ClientConnection::drain);
        return done.future().andThen(over -> timer.cancel());
    }
}
