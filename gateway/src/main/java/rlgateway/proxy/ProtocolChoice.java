package rlgateway.proxy;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.ssl.SniHandler;
import io.netty.handler.ssl.SslHandler;
import rlgateway.proxy.loop.VertxInternals;

/**
 * Steps in between Vert.x's choice of a plain connection's protocol and its first request. It keeps HTTP/2 by prior
 * knowledge, but has {@code Upgrade: h2c} ignored, which Vert.x offers only together. That upgrade would skip our checks
 * of the first request, and lets a client tunnel forged headers through a trusted proxy.
 */
final class ProtocolChoice {
    private final Runnable onHttp1;
    private boolean watching;

    /** @param onHttp1 runs before the HTTP/1 decoder has been given a byte */
    ProtocolChoice(Runnable onHttp1) {
        this.onHttp1 = onHttp1;
    }

    /** Feeds Vert.x byte by byte through any PROXY header, until it is about to choose. */
    void read(ChannelHandlerContext context, ByteBuf bytes) {
        ChannelPipeline pipeline = context.pipeline();
        while (!watching && bytes.isReadable() && context.channel().isActive()) {
            ChannelHandlerContext chooser = VertxInternals.protocolChooser(pipeline);
            if (chooser != null) {
                pipeline.addAfter(chooser.name(), null, new Chosen());
            }
            watching =
                    chooser != null || pipeline.get(SslHandler.class) != null || pipeline.get(SniHandler.class) != null;
            if (!watching) {
                context.fireChannelRead(bytes.readRetainedSlice(1));
            }
        }
        context.fireChannelRead(bytes);
    }

    /** Gets its first bytes once the choice is made. */
    private final class Chosen extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object bytes) {
            ChannelPipeline pipeline = context.pipeline();
            if (pipeline.get(VertxInternals.H2C_UPGRADE_HANDLER) != null) {
                pipeline.addBefore(VertxInternals.H2C_UPGRADE_HANDLER, null, new UpgradeRemover());
                onHttp1.run();
            }
            pipeline.remove(this);
            context.fireChannelRead(bytes);
        }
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
