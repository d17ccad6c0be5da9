package rlgateway.proxy.memory;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;
import rlgateway.proxy.loop.VertxInternals;

/** Stops reading an HTTP/1 connection at once. Vert.x reads on for a megabyte or two after a pause. */
public final class Valve {
    private final Channel channel;
    private @Nullable IntPredicate roomForLate;
    private boolean watching;

    public Valve(Channel channel) {
        this.channel = channel;
    }

    /** @param roomForLate asked about bytes that come all the same, as Netty reads to the end once the peer has closed.
     *     A no closes the connection */
    void shut(IntPredicate roomForLate) {
        this.roomForLate = roomForLate;
        channel.config().setAutoRead(false);
        if (!watching && channel.isActive()) {
            watching = true;
            channel.pipeline().addFirst(new Watcher());
        }
    }

    public void open() {
        if (roomForLate != null) {
            roomForLate = null;
            channel.config().setAutoRead(true);
        }
    }

    private final class Watcher extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object read) {
            ByteBuf bytes = (ByteBuf) read;
            if (roomForLate != null && !roomForLate.test(bytes.readableBytes())) {
                bytes.release();
                VertxInternals.closeNow(channel);
                return;
            }
            context.fireChannelRead(bytes);
            if (roomForLate != null) {
                // Vert.x turns reading on whenever its own queue empties.
                channel.config().setAutoRead(false);
            }
        }
    }
}
