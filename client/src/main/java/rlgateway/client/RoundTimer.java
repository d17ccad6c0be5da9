package rlgateway.client;

import io.netty.channel.EventLoop;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The one timer that all of a client's requests share. Before it reports a time, it lets the loop read its sockets:
 * after a pause of this process, answers that came in time are waiting there and must not count as lost.
 */
final class RoundTimer {
    /** A flood of datagrams may put off a timeout by this many turns and no more. */
    private static final int MOST_TURNS_READING = 256;

    private final EventLoop loop;
    private final BooleanSupplier moreToRead;
    private final LongConsumer onTime;
    private @Nullable Future<?> pending;
    private long pendingAt;

    RoundTimer(EventLoop loop, BooleanSupplier moreToRead, LongConsumer onTime) {
        this.loop = loop;
        this.moreToRead = moreToRead;
        this.onTime = onTime;
    }

    /** Leaves an earlier alarm as it is, so steady traffic costs one timer a round and not one a request. */
    void fireBy(long nanoTime) {
        if (pending == null || nanoTime - pendingAt < 0) {
            cancel();
            pendingAt = nanoTime;
            pending = loop.schedule(
                    () -> readThenFire(System.nanoTime(), MOST_TURNS_READING),
                    nanoTime - System.nanoTime(),
                    TimeUnit.NANOSECONDS);
        }
    }

    void cancel() {
        if (pending != null) {
            pending.cancel(false);
            pending = null;
        }
    }

    /** Netty polls its sockets before it runs a newly scheduled task, even one with no delay. */
    private void readThenFire(long time, int turnsLeft) {
        pending = loop.schedule(
                () -> {
                    if (moreToRead.getAsBoolean() && turnsLeft > 1) {
                        readThenFire(time, turnsLeft - 1);
                    } else {
                        pending = null;
                        onTime.accept(time);
                    }
                },
                0,
                TimeUnit.NANOSECONDS);
    }
}
