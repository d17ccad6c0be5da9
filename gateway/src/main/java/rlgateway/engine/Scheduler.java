package rlgateway.engine;

/** One worker's clock and timers. Tasks run on that worker's thread. */
public interface Scheduler extends Clock {
    Cancellable after(long delayNanos, Runnable task);

    /** Runs a task as soon as the worker is free. Any thread may call this. */
    void execute(Runnable task);
}
