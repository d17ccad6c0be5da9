package rlgateway.proxy.loop;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import rlgateway.engine.Scheduler;

/**
 * Sends the small writes of one turn of a worker's loop together, once it has read all that was ready. A peer that gets
 * them in a burst is woken once and not for each. Netty's own consolidation ends with each channel's read, and costs a
 * task for each write.
 */
public final class Flushes {
    private final Scheduler scheduler;
    /** Holds each channel at most once. */
    private final Queue<Deferral> due = new ArrayDeque<>();

    private final Runnable flushAll = this::flushAll;

    public Flushes(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    public void defer(Channel channel) {
        channel.pipeline().addFirst(new Deferral());
    }

    private void flushAll() {
        for (Deferral next = due.poll(); next != null; next = due.poll()) {
            next.flushNow();
        }
    }

    private final class Deferral extends ChannelOutboundHandlerAdapter {
        private @Nullable ChannelHandlerContext waiting;

        @Override
        public void flush(ChannelHandlerContext context) {
            if (!context.channel().isWritable()) {
                // A large body gains nothing by waiting, and its source would be paused meanwhile.
                context.flush();
            } else if (waiting == null) {
                waiting = context;
                if (due.isEmpty()) {
                    scheduler.execute(flushAll);
                }
                due.add(this);
            }
        }

        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // The caller has the promise.
        public void close(ChannelHandlerContext context, ChannelPromise promise) {
            flushNow();
            context.close(promise);
        }

        void flushNow() {
            ChannelHandlerContext context = waiting;
            waiting = null;
            if (context != null) {
                context.flush();
            }
        }
    }
}
