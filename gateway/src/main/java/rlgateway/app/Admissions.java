package rlgateway.app;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import rlgateway.admission.Admission;
import rlgateway.admission.SharedAdmission;

/** Each worker's admission, with its own client of one engine. */
final class Admissions {
    private final EngineService service;
    private final List<Workers.Worker> workers;
    private final List<Admission> byWorker = new ArrayList<>();

    /** @param remote false if the engine is the one in this process */
    Admissions(EngineService service, boolean remote, SharedAdmission shared, List<Workers.Worker> workers) {
        this.service = service;
        this.workers = workers;
        for (Workers.Worker worker : workers) {
            byWorker.add(new Admission(
                    shared, worker.scheduler(), remote ? service.engineFor().apply(worker) : null));
        }
    }

    Admission of(Workers.Worker worker) {
        return byWorker.get(worker.index());
    }

    CompletableFuture<?> ready() {
        return service.ready();
    }

    /** Completes once the last releases and reports have been sent. */
    CompletableFuture<Void> close() {
        List<CompletableFuture<Boolean>> closed = new ArrayList<>();
        for (Workers.Worker worker : workers) {
            CompletableFuture<Boolean> retired = new CompletableFuture<>();
            closed.add(retired);
            worker.scheduler().execute(() -> of(worker).retire(() -> retired.complete(true)));
        }
        return CompletableFuture.allOf(closed.toArray(CompletableFuture<?>[]::new))
                .thenRun(service.close());
    }
}
