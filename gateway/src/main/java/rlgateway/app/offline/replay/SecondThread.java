package rlgateway.app.offline.replay;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Runs tasks in their order beside the calling thread. At most two batches wait, so memory is bounded. */
final class SecondThread {
    private static final int BATCH_BYTES = 1 << 20;

    private List<Runnable> batch = new ArrayList<>();
    private long bytes;
    private CompletableFuture<Void> running = CompletableFuture.completedFuture(null);

    /** @param size about how many bytes the task holds on to */
    void execute(int size, Runnable task) {
        batch.add(task);
        bytes += size;
        if (bytes >= BATCH_BYTES) {
            handOver();
        }
    }

    /** Returns once every task has run. */
    void await() {
        handOver();
        running.join();
    }

    private void handOver() {
        running.join();
        List<Runnable> full = batch;
        batch = new ArrayList<>(full.size());
        bytes = 0;
        running = CompletableFuture.runAsync(() -> full.forEach(Runnable::run));
    }
}
