package rlgateway.client;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;

/** Work that runs only when admitted, and whose duration is then reported to a tracker exactly once. */
public record MeasuredWork(RatelimitlyClient client, Tracker tracker, OnFailure onFailure) {
    /** What to do when the request fails, which is neither a grant nor a denial. */
    public enum OnFailure {
        RUN,
        SKIP
    }

    /** @param value empty if the work did not run, or gave null */
    public record Outcome<T>(Result admission, boolean ran, Optional<T> value) {}

    /**
     * Asks, runs, measures and reports. Work that fails is reported too, and then fails the future. The work is started
     * on the client's event loop, so what blocks belongs in {@link CompletableFuture#supplyAsync}.
     */
    public <T> CompletableFuture<Outcome<T>> run(Request request, Supplier<? extends CompletionStage<T>> work) {
        return client.request(request)
                .thenCompose(admission -> mayRun(admission)
                        ? measure(work).thenApply(value -> new Outcome<>(admission, true, Optional.ofNullable(value)))
                        : CompletableFuture.completedFuture(new Outcome<T>(admission, false, Optional.empty())));
    }

    /** A request that could never be sent is a mistake of the caller's, not an outage to be ridden out. */
    private boolean mayRun(Result admission) {
        return admission.isGranted()
                || (onFailure == OnFailure.RUN
                        && admission instanceof Result.Failed failed
                        && failed.cause() != Result.Cause.INVALID
                        && failed.cause() != Result.Cause.CANCELLED);
    }

    private <T> CompletableFuture<T> measure(Supplier<? extends CompletionStage<T>> work) {
        long start = System.nanoTime();
        return CompletableFuture.completedFuture(work)
                .<T>thenCompose(Supplier::get)
                .whenComplete((value, failure) -> client.report(tracker, Duration.ofNanos(System.nanoTime() - start)));
    }
}
