package rlgateway.bench.overload;

import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;

/**
 * A pool of workers behind an endless queue. Like most, it works on a request even after its client has left. A path
 * that ends in {@code /fast} is answered at once, as from a cache. One thread uses it.
 */
final class Backend {
    static final long SERVICE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private static final class Job {
        final long arrived = System.nanoTime();
        HttpServerResponse response;
    }

    private final Vertx vertx;
    private final IntSupplier workers;
    private final Queue<Job> queue = new ArrayDeque<>();
    private int busy;

    Backend(Vertx vertx, IntSupplier workers) {
        this.vertx = vertx;
        this.workers = workers;
    }

    void handle(HttpServerRequest request) {
        if (request.path().endsWith("/fast")) {
            request.response().end("ok");
            return;
        }
        Job job = new Job();
        job.response = request.response();
        // An unprotected backend queues hundreds of thousands, which must not each keep a dead connection.
        job.response.closeHandler(closed -> job.response = null);
        queue.add(job);
        work(job.arrived);
    }

    /** @param free when the worker became free by the schedule, so that a late timer costs no capacity */
    private void work(long free) {
        while (busy < workers.getAsInt() && !queue.isEmpty()) {
            Job job = queue.remove();
            long done = Math.max(free, job.arrived) + SERVICE_NANOS;
            busy++;
            vertx.setTimer(Math.max(1, TimeUnit.NANOSECONDS.toMillis(done - System.nanoTime()) + 1), timer -> {
                busy--;
                if (job.response != null) {
                    job.response.end("ok");
                }
                work(done);
            });
        }
    }
}
