package rlgateway.proxy.loop;

import io.netty.util.concurrent.ScheduledFuture;
import io.vertx.core.Context;
import io.vertx.core.internal.ContextInternal;
import java.util.concurrent.TimeUnit;
import rlgateway.engine.Cancellable;
import rlgateway.engine.Scheduler;

/** Runs tasks on one worker's event loop, within its Vert.x context. */
public final class EventLoopScheduler implements Scheduler {
    private final ContextInternal context;

    public EventLoopScheduler(Context context) {
        this.context = (ContextInternal) context;
    }

    @Override
    public long nanos() {
        return System.nanoTime();
    }

    @Override
    public Cancellable after(long delayNanos, Runnable task) {
        // Netty's timers, since Vert.x's count whole milliseconds and are kept in a table that all loops share.
        ScheduledFuture<?> timer =
                context.nettyEventLoop().schedule(() -> context.dispatch(task), delayNanos, TimeUnit.NANOSECONDS);
        return () -> timer.cancel(false);
    }

    @Override
    public void execute(Runnable task) {
        context.nettyEventLoop().execute(() -> context.dispatch(task));
    }
}
