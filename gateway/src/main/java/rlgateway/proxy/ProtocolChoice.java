package rlgateway.proxy;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.handler.ssl.SniHandler;
import io.netty.handler.ssl.SslHandler;
import rlgateway.proxy.loop.VertxInternals;

/**
 * Keeps HTTP/2 by prior knowledge, but has {@code Upgrade: h2c} ignored, which Vert.x offers only together. That upgrade
 * would skip our checks of the first request, and lets a client tunnel forged headers through a trusted proxy.
 */
final class ProtocolChoice {
    private boolean made;

    /** Feeds Vert.x byte by byte until it has chosen, so that we can step in before it has a whole request. */
    void read(ChannelHandlerContext context, ByteBuf bytes) {
        ChannelPipeline pipeline = context.pipeline();
        while (!made && bytes.isReadable() && context.channel().isActive()) {
            if (pipeline.get(VertxInternals.H2C_UPGRADE_HANDLER) != null) {
                pipeline.addBefore(VertxInternals.H2C_UPGRADE_HANDLER, null, new UpgradeRemover());
            }
            made = pipeline.get(VertxInternals.REQUEST_DECODER) != null
                    || pipeline.get(Http2ConnectionHandler.class) != null
                    || pipeline.get(SslHandler.class) != null
                    || pipeline.get(SniHandler.class) != null;
            if (!made) {
                context.fireChannelRead(bytes.readRetainedSlice(1));
            }
        }
        context.fireChannelRead(bytes);
    }

    /** Vert.x looks for the upgrade in a connection's first request only. */
    private static final class UpgradeRemover extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            if (message instanceof HttpRequest request) {
                if (request.headers().contains(HttpHeaderNames.UPGRADE, "h2c", true)) {
                    request.headers().remove(HttpHeaderNames.UPGRADE);
                }
                context.fireChannelRead(message).pipeline().remove(this);
            } else {
                context.fireChannelRead(message);
            }
        }
    }
}
