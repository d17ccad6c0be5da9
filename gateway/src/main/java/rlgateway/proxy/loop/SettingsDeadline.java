package rlgateway.proxy.loop;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;

/**
 * Closes an outgoing HTTP/2 connection whose server never sends its settings. Vert.x would wait for them without end,
 * and hands over nothing that we could close until they come.
 */
@ChannelHandler.Sharable
@SuppressWarnings("FutureReturnValueIgnored") // Nothing follows from a listener's end.
final class SettingsDeadline extends ChannelInboundHandlerAdapter {
    @Override
    public void channelRegistered(ChannelHandlerContext context) {
        Channel channel = context.channel();
        // Connecting, a TLS handshake and the settings may each take the whole timeout.
        long millis = 3L * channel.config().getConnectTimeoutMillis();
        ScheduledFuture<?> check =
                context.executor().schedule(() -> closeIfSilent(channel), millis, TimeUnit.MILLISECONDS);
        channel.closeFuture().addListener(closed -> check.cancel(false));
        context.fireChannelRegistered().pipeline().remove(this);
    }

    private static void closeIfSilent(Channel channel) {
        Http2ConnectionHandler http2 = channel.pipeline().get(Http2ConnectionHandler.class);
        if (http2 != null && !http2.decoder().prefaceReceived()) {
            VertxInternals.closeNow(channel);
        }
    }
}
