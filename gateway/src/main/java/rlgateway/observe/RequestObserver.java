package rlgateway.observe;

/** Takes each finished exchange of one worker, on that worker's thread, and never blocks it. */
@FunctionalInterface
public interface RequestObserver {
    void finished(RequestRecord record);

    default RequestObserver andThen(RequestObserver next) {
        return record -> {
            finished(record);
            next.finished(record);
        };
    }
}
