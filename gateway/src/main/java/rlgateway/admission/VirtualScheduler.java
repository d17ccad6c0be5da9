package rlgateway.admission;

import java.time.Duration;
import java.util.Comparator;
import java.util.TreeSet;
import rlgateway.engine.Cancellable;
import rlgateway.engine.Scheduler;

/** Time that starts at 0 and moves only when told to. Tasks run in the order they are due, on the one calling thread. */
public final class VirtualScheduler implements Scheduler {
    private record Task(long due, long number, Runnable work) {}

    private final TreeSet<Task> tasks =
            new TreeSet<>(Comparator.comparingLong(Task::due).thenComparingLong(Task::number));
    private long now;
    private long scheduled;

    @Override
    public long nanos() {
        return now;
    }

    @Override
    public Cancellable after(long delayNanos, Runnable work) {
        Task task = new Task(now + Math.max(0, delayNanos), scheduled++, work);
        tasks.add(task);
        return () -> tasks.remove(task);
    }

    @Override
    public void execute(Runnable work) {
        after(0, work);
    }

    public void advance(Duration time) {
        advanceTo(now + time.toNanos());
    }

    /** Runs all that is due by then. A time that has passed leaves the clock where it is. */
    public void advanceTo(long nanos) {
        long end = Math.max(now, nanos);
        while (!tasks.isEmpty() && tasks.first().due() <= end) {
            Task task = tasks.first();
            tasks.remove(task);
            now = task.due();
            task.work().run();
        }
        now = end;
    }

    /** Moves on until no task is left. */
    public void runUntilIdle() {
        while (!tasks.isEmpty()) {
            advanceTo(tasks.first().due());
        }
    }

    public int pendingTasks() {
        return tasks.size();
    }
}
