package rlgateway.proxy.upstream;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import rlgateway.proxy.loop.VertxInternals;

/**
 * Stands before Vert.x on an HTTP/1 connection and drops the interim responses that it does not know. It would take a
 * 102 as final, and the real response would then go to the connection's next client.
 */
final class ResponseFilter extends ChannelInboundHandlerAdapter {
    private boolean dropping;

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        if (message instanceof HttpResponse response) {
            int status = response.status().code();
            dropping = (status == 102 || (status > 103 && status < 200))
                    && response.decoderResult().isSuccess();
        }
        if (dropping) {
            dropping = !(message instanceof LastHttpContent);
            ReferenceCountUtil.release(message);
        } else {
            context.fireChannelRead(message);
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        VertxInternals.deliverUnread(context.pipeline());
        context.fireChannelInactive();
    }
}
