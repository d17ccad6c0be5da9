package rlgateway.proxy.loop;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import rlgateway.engine.Cancellable;
import rlgateway.engine.Scheduler;

/**
 * A timeout that is cheap to move. Nearly every move is to a later time, which only stores a number; the timer finds
 * out when it fires.
 */
public final class Alarm {
    private final Scheduler scheduler;
    private @Nullable Runnable task;
    private long dueAt;
    private @Nullable Cancellable timer;
    private long timerAt;

    public Alarm(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    /** Replaces whatever was set before. */
    public void set(Duration delay, Runnable task) {
        long now = scheduler.nanos();
        this.task = task;
        dueAt = now + delay.toNanos();
        if (timer == null || dueAt - timerAt < 0) {
            arm(now);
        }
    }

    /** Nothing will run, but the timer stays for the next {@link #set}. */
    public void clear() {
        task = null;
    }

    /** Nothing will run, and the timer is freed. */
    public void cancel() {
        task = null;
        stopTimer();
    }

    private void stopTimer() {
        if (timer != null) {
            timer.cancel();
            timer = null;
        }
    }

    private void arm(long now) {
        stopTimer();
        timerAt = dueAt;
        timer = scheduler.after(dueAt - now, this::fire);
    }

    private void fire() {
        timer = null;
        Runnable due = task;
        if (due == null) {
            return;
        }
        long now = scheduler.nanos();
        if (now - dueAt < 0) {
            arm(now);
        } else {
            task = null;
            due.run();
        }
    }
}
