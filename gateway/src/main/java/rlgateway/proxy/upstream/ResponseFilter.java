package rlgateway.proxy.upstream;

import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import rlgateway.proxy.loop.VertxInternals;

/**
 * Stands before Vert.x on an HTTP/1 connection, so that each request gets its own final response, whole. Vert.x would
 * take a 102 as final, and the real response would then go to the connection's next client.
 */
final class ResponseFilter extends ChannelDuplexHandler {
    private boolean interim;
    private boolean dropping;

    /** A final response has ended in the read that is under way. */
    private boolean answered;

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        context.channel().config().setAutoClose(false);
    }

    /**
     * A server that refuses an upload answers and closes, so our next write fails. That must not end the connection
     * before the answer is read; reading finds the close soon enough.
     */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // That is the point.
    public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
        if (message instanceof HttpContent && !(message instanceof FullHttpRequest)) {
            context.write(message);
            promise.trySuccess();
        } else {
            context.write(message, promise);
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        if (answered) {
            // The next request leaves only after this read, so this is not its answer.
            ReferenceCountUtil.release(message);
            VertxInternals.closeNow(context.channel());
            return;
        }
        if (message instanceof HttpResponse response) {
            int status = response.status().code();
            interim = status < 200;
            dropping = (status == 102 || (status > 103 && interim))
                    && response.decoderResult().isSuccess();
        }
        answered = !interim && message instanceof LastHttpContent;
        if (dropping) {
            dropping = !(message instanceof LastHttpContent);
            ReferenceCountUtil.release(message);
        } else {
            context.fireChannelRead(message);
        }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        answered = false;
        context.fireChannelReadComplete();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        VertxInternals.deliverUnread(context.pipeline());
        context.fireChannelInactive();
        VertxInternals.dropUnread(context.pipeline());
    }
}
