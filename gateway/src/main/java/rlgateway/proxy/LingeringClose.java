package rlgateway.proxy;

import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.channel.socket.DuplexChannel;
import io.netty.util.ReferenceCountUtil;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import rlgateway.proxy.loop.VertxInternals;

/**
 * Turns a close into the end of our output, and reads on unheard until the client closes too. Closing on unread input
 * resets the connection, and the client may then never see the answer that says what it did wrong.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Whatever fails, the timer closes the connection.
final class LingeringClose extends ChannelDuplexHandler {
    private final Duration limit;

    LingeringClose(Duration limit) {
        this.limit = limit;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
        ReferenceCountUtil.release(bytes);
    }

    @Override
    public void close(ChannelHandlerContext context, ChannelPromise promise) {
        context.channel().closeFuture().addListener(closed -> promise.trySuccess());
        ((DuplexChannel) context.channel()).shutdownOutput();
        context.channel().config().setAutoRead(true);
        closeWithin(limit, context.channel());
    }

    /** Closes it regardless if it is still open by then. */
    static void closeWithin(Duration limit, Channel channel) {
        Future<?> timer = channel.eventLoop()
                .schedule(() -> VertxInternals.closeNow(channel), limit.toMillis(), TimeUnit.MILLISECONDS);
        // A timer that is left to run out keeps all that the connection had read.
        channel.closeFuture().addListener(closed -> timer.cancel(false));
    }
}
