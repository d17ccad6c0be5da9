package rlgateway.proxy;

import static java.util.Objects.requireNonNull;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.util.concurrent.EventExecutor;
import io.vertx.core.Context;
import io.vertx.core.transport.Transport;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import rlgateway.proxy.headers.Inbound;
import rlgateway.proxy.loop.VertxInternals;
import rlgateway.proxy.memory.MemoryBudget;
import rlgateway.rules.Causes;
import rlgateway.rules.Events;
import rlgateway.rules.settings.ServerLimits;

/** Counts the process's client connections as they are accepted, and puts each in the care of its worker. */
@ChannelHandler.Sharable
public final class Acceptor extends ChannelInboundHandlerAdapter {
    /** Connections beyond the limit live just long enough to get a 503. Beyond this many more they get nothing. */
    private static final int MAX_BEING_REFUSED = 64;

    private final Events events;
    private final MemoryBudget memory;
    private final Map<EventExecutor, ProxyWorker> workers = new ConcurrentHashMap<>();
    private final Set<Channel> listening = ConcurrentHashMap.newKeySet();
    private final AtomicInteger connections = new AtomicInteger();
    private final AtomicBoolean noticedUntrustedProxy = new AtomicBoolean();

    private final ChannelHandler adopter = new ChannelInitializer<Channel>() {
        @Override
        protected void initChannel(Channel channel) {
            adopt(channel);
        }
    };

    public Acceptor(Events events) {
        this.events = events;
        this.memory = new MemoryBudget(ServerLimits.heapForClients(), events);
    }

    /** For the Vert.x instance that runs the workers, which must run no other TCP server. */
    public Transport transport() {
        return VertxInternals.transport(this);
    }

    public int connections() {
        return connections.get();
    }

    /** Closes the listening sockets, and returns once every connection that they accepted is on its way to a worker. */
    public void stop() {
        listening.forEach(socket -> socket.close().awaitUninterruptibly());
    }

    /** A load balancer that is missing from the settings makes all its clients share one limit. Says so once. */
    void noticeUntrustedProxy(Inbound inbound, String clientIpHeader) {
        if (!noticedUntrustedProxy.get()
                && !inbound.fromTrustedProxy()
                && inbound.headers().contains(clientIpHeader)
                && inbound.peer().isPrivate()
                && !noticedUntrustedProxy.getAndSet(true)) {
            events.warn(
                    "untrusted_proxy",
                    "peer",
                    inbound.peer(),
                    "header",
                    clientIpHeader,
                    "advice",
                    "if this is your proxy, add it to trusted-proxies");
        }
    }

    public MemoryBudget memory() {
        return memory;
    }

    void register(Context context, ProxyWorker worker) {
        if (workers.putIfAbsent(VertxInternals.eventLoop(context), worker) != null) {
            throw new IllegalStateException("Two workers share an event loop");
        }
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        listening.add(context.channel());
        context.fireChannelActive();
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object accepted) {
        ((Channel) accepted).pipeline().addFirst(adopter);
        context.fireChannelRead(accepted);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        // Out of descriptors, most likely. Accepting again at once would spin.
        events.error("accept_failed", "cause", Causes.plain(cause));
        context.channel().config().setAutoRead(false);
        var unused = context.executor()
                .schedule(() -> context.channel().config().setAutoRead(true), 100, TimeUnit.MILLISECONDS);
    }

    private void adopt(Channel channel) {
        ProxyWorker worker = requireNonNull(workers.get(channel.eventLoop()));
        int limit = worker.configuration().limits().maxConnections();
        int beyond = connections.incrementAndGet() - limit;
        channel.closeFuture().addListener(closed -> connections.decrementAndGet());
        if (beyond > 0) {
            events.warn("connection_limit_reached", "max-connections", limit);
        }
        channel.pipeline().addFirst(new ClientConnection(worker, channel, beyond > 0));
        worker.flushes().defer(channel);
        if (beyond > MAX_BEING_REFUSED) {
            worker.scheduler().execute(() -> VertxInternals.closeNow(channel));
        }
    }
}
