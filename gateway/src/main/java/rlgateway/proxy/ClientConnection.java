package rlgateway.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.DuplexChannel;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.AttributeKey;
import io.netty.util.NetUtil;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpVersion;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import rlgateway.observe.OutOfMemory;
import rlgateway.proxy.loop.Alarm;
import rlgateway.proxy.loop.VertxInternals;
import rlgateway.proxy.memory.ConnectionMemory;
import rlgateway.rules.IpAddress;
import rlgateway.rules.settings.ServerLimits;

/** One client's connection, from its first byte: who is at the other end, and how long it may sit without a request. */
@SuppressWarnings("FutureReturnValueIgnored") // A write or close that fails ends in channelInactive.
final class ClientConnection extends ChannelInboundHandlerAdapter {
    private static final AttributeKey<ClientConnection> KEY = AttributeKey.valueOf(ClientConnection.class.getName());

    /** How long a connection that we have given up on may take to say or hear its last words. */
    private static final Duration GRACE = Duration.ofSeconds(2);

    /** How long a drain waits for a request that was sent before its client could know of the drain. */
    private static final Duration LAST_CALL = Duration.ofSeconds(1);

    private final ProxyWorker worker;
    private final Channel channel;
    private final ConnectionMemory memory;
    private final boolean overLimit;
    private final Alarm alarm;
    private final Runnable close = this::close;
    private final Runnable headTimedOut = this::headTimedOut;
    private final ProtocolChoice protocolChoice = new ProtocolChoice(this::meterHttp1);

    private @Nullable HttpConnection http;
    private @Nullable IpAddress peer;
    private boolean multiplexed;
    private int exchanges;
    private boolean idle;
    private boolean closing;
    private boolean draining;
    private boolean tunnel;

    ClientConnection(ProxyWorker worker, Channel channel, boolean overLimit) {
        this.worker = worker;
        this.channel = channel;
        this.memory = new ConnectionMemory(worker.acceptor().memory(), this::shed);
        this.overLimit = overLimit;
        this.alarm = new Alarm(worker.scheduler());
        channel.attr(KEY).set(this);
        worker.clients().opened(this);
        alarm.set(overLimit ? GRACE : limits().headerTimeout(), headTimedOut);
    }

    static ClientConnection of(HttpConnection http) {
        return VertxInternals.channel(http).attr(KEY).get();
    }

    /** Vert.x has settled the protocol. */
    void established(HttpConnection http) {
        this.http = http;
        multiplexed = http.protocolVersion() == HttpVersion.HTTP_2;
        http.exceptionHandler(cause -> {
            OutOfMemory.exitIfBehind(cause);
            worker.connectionFailed(cause);
        });
        VertxInternals.handleEveryRequest(http, worker::handle);
        if (multiplexed) {
            memory.meterHttp2(channel, () -> worker.logUnread(peer(), 503));
        } else {
            meterHttp1();
        }
        if (multiplexed && draining) {
            drain();
        } else if (multiplexed && !overLimit) {
            awaitRequest();
        }
    }

    private void meterHttp1() {
        memory.meterHttp1(channel, Listeners.http1Limits(limits()));
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object read) {
        if (idle && !multiplexed) {
            idle = false;
            alarm.set(limits().headerTimeout(), headTimedOut);
        }
        ByteBuf bytes = (ByteBuf) read;
        int length = bytes.readableBytes();
        if (memory.beginRead(length)) {
            protocolChoice.read(context, bytes);
            memory.endRead(length);
        } else {
            bytes.release();
        }
    }

    ConnectionMemory memory() {
        return memory;
    }

    /** This handler is the first, so it hears of a read that got no buffer. */
    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        OutOfMemory.exitIfBehind(cause);
        context.fireExceptionCaught(cause);
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        if (tunnel) {
            VertxInternals.deliverUnread(context.pipeline());
        }
        closing = true;
        context.fireChannelInactive();
        VertxInternals.dropUnread(context.pipeline());
        if (exchanges == 0 || multiplexed) {
            alarm.cancel();
        }
        worker.clients().closed(this);
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        memory.free();
    }

    /** The other end; or whom it speaks for by the PROXY protocol, if it is trusted. */
    IpAddress peer() {
        if (peer == null) {
            IpAddress socket = requireNonNull(IpAddress.parse(
                    NetUtil.toAddressString(((InetSocketAddress) channel.remoteAddress()).getAddress())));
            String announced = http == null ? null : http.remoteAddress().hostAddress();
            boolean believed = announced != null
                    && worker.configuration().addressing().trustedProxies().contains(socket);
            IpAddress client = announced != null && believed ? IpAddress.parse(announced) : null;
            peer = client == null ? socket : client;
        }
        return peer;
    }

    boolean multiplexed() {
        return multiplexed;
    }

    boolean overLimit() {
        return overLimit;
    }

    /** Whether it is being closed, so that a request which arrives all the same gets no answer. */
    boolean closing() {
        return closing;
    }

    /** An exchange begins, and may use the alarm that this gives until it calls {@link #ended}. */
    Alarm begin() {
        exchanges++;
        idle = false;
        alarm.clear();
        return multiplexed ? new Alarm(worker.scheduler()) : alarm;
    }

    void ended(Alarm used) {
        exchanges--;
        if (multiplexed || !channel.isActive()) {
            used.cancel();
        }
        if (exchanges == 0 && channel.isActive()) {
            awaitRequest();
        }
    }

    private void awaitRequest() {
        idle = !closing;
        if (draining && !multiplexed) {
            alarm.set(LAST_CALL, this::closeWhenDone);
        } else {
            alarm.set(limits().idleTimeout(), close);
        }
    }

    /** Tells the client to go elsewhere, and closes once it has had time to hear that and has all its answers. */
    @SuppressWarnings("deprecation") // Vert.x has no other way to send a GOAWAY that refuses no stream.
    void drain() {
        draining = true;
        if (http != null && multiplexed) {
            HttpConnection streams = http;
            // The first GOAWAY spares the streams that are on their way; the second names the last that is served.
            streams.goAway(0, Integer.MAX_VALUE);
            worker.scheduler().after(LAST_CALL.toNanos(), () -> {
                if (channel.isActive()) {
                    streams.goAway(0);
                    closeWhenDone();
                }
            });
        } else if (exchanges == 0) {
            awaitRequest();
        }
    }

    /** Whether the response that is about to begin should be the last. */
    boolean wantsNoMore() {
        return draining && !multiplexed;
    }

    private void closeWhenDone() {
        closing = true;
        idle = false;
        if (http == null || tunnel) {
            channel.close();
        } else {
            http.shutdown(limits().drainTimeout().plus(GRACE));
        }
    }

    void becameTunnel() {
        tunnel = true;
        VertxInternals.dropUnread(channel.pipeline());
    }

    /** No further request will be served; the caller closes it. */
    void takeNoMore() {
        closing = true;
    }

    /** Whatever else the client sends is dropped unread, and a close waits a little for it to stop. */
    void ignoreInput() {
        if (channel.isActive()) {
            channel.pipeline().addFirst(new LingeringClose(GRACE));
        }
    }

    /** Lets a client that waits for our end of the stream see it, while we read on. */
    void endOutput() {
        if (http != null && !http.isSsl()) {
            ((DuplexChannel) channel).shutdownOutput();
        }
    }

    /** Closes after what has been written, or regardless if the client does not read it. */
    void close() {
        closing = true;
        idle = false;
        if (http != null && !tunnel) {
            http.shutdown(GRACE);
        } else {
            channel.close();
        }
        LingeringClose.closeWithin(GRACE, channel);
    }

    /** Ends an HTTP/1 response half way, such that the client cannot take it for whole. */
    void cut(boolean framed) {
        closing = true;
        if (framed) {
            channel.close();
            LingeringClose.closeWithin(GRACE, channel);
        } else {
            abort();
        }
    }

    /** Resets it. Where the close is what ends a body, only a reset tells a cut one from a whole one. */
    void abort() {
        if (channel.isActive()) {
            channel.config().setOption(ChannelOption.SO_LINGER, 0);
            VertxInternals.closeNow(channel);
        }
    }

    private void headTimedOut() {
        refuseHead(408);
    }

    /** There is no room for what it would hold. */
    private void shed() {
        if (!multiplexed && memory.betweenRequests()) {
            refuseHead(503);
        } else {
            closing = true;
            abort();
        }
    }

    /** Answers a head that has not come whole, unless the answer would land in the midst of an earlier one. */
    private void refuseHead(int status) {
        ChannelHandlerContext encoder = channel.pipeline().context(VertxInternals.RESPONSE_ENCODER);
        if (encoder != null && memory.betweenRequests()) {
            ignoreInput();
            encoder.writeAndFlush(Unpooled.copiedBuffer(
                    "HTTP/1.1 " + HttpResponseStatus.valueOf(status)
                            + "\r\nConnection: close\r\nContent-Length: 0\r\n\r\n",
                    ISO_8859_1));
            worker.logUnread(peer(), status);
        }
        alarm.clear();
        close();
    }

    private ServerLimits limits() {
        return worker.configuration().limits();
    }
}
