package rlgateway.proxy.loop;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http2.Http2ConnectionAdapter;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.util.ReferenceCountUtil;
import io.netty.util.concurrent.EventExecutor;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpClientConnection;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.http.impl.UnpooledHttpClientConnection;
import io.vertx.core.http.impl.http1.Http1ServerConnection;
import io.vertx.core.http.impl.tcp.Http1xOrH2CHandler;
import io.vertx.core.internal.ContextInternal;
import io.vertx.core.internal.http.HttpServerRequestInternal;
import io.vertx.core.internal.http.HttpServerRequestWrapper;
import io.vertx.core.net.impl.ConnectionBase;
import io.vertx.core.net.impl.VertxConnection;
import io.vertx.core.net.impl.VertxHandler;
import io.vertx.core.streams.Pipe;
import io.vertx.core.streams.ReadStream;
import io.vertx.core.streams.WriteStream;
import io.vertx.core.streams.impl.PipeImpl;
import io.vertx.core.transport.Transport;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.Deque;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What the proxy needs from below Vert.x's public API. Check each of these after an upgrade; tests pin them all. */
public final class VertxInternals {
    /** The names of Vert.x's handlers in a channel's pipeline. */
    public static final String CONNECTION_HANDLER = "handler";

    public static final String REQUEST_DECODER = "httpDecoder";
    public static final String RESPONSE_ENCODER = "httpEncoder";
    public static final String H2C_UPGRADE_HANDLER = "h2c";

    private static final RequestOptions NO_OPTIONS = new RequestOptions();
    private static final VarHandle UNREAD = unread();

    private VertxInternals() {}

    public static EventExecutor eventLoop(Context context) {
        return ((ContextInternal) context).nettyEventLoop();
    }

    /** Web Proxy pauses every request, and an HTTP/2 request that has ended throws if it is paused. */
    public static HttpServerRequest pausable(HttpServerRequest request) {
        if (!request.isEnded()) {
            return request;
        }
        return new HttpServerRequestWrapper((HttpServerRequestInternal) request) {
            @Override
            public HttpServerRequest pause() {
                return this;
            }
        };
    }

    /** For its own goAwayHandler, Vert.x copies the frame's data into a pooled buffer that it never releases. */
    public static void onGoAway(Channel channel, Runnable action) {
        channel.pipeline().get(Http2ConnectionHandler.class).connection().addListener(new Http2ConnectionAdapter() {
            @Override
            public void onGoAwayReceived(int lastStreamId, long errorCode, ByteBuf debugData) {
                action.run();
            }
        });
    }

    /** Vert.x has decided to close the connection, as after an HTTP/1.0 response. The close itself may come later. */
    public static void onEviction(HttpClientConnection connection, Runnable action) {
        ((UnpooledHttpClientConnection) connection).unwrap().evictionHandler(evicted -> action.run());
    }

    public static Channel channel(HttpConnection connection) {
        return connection instanceof UnpooledHttpClientConnection client
                ? client.unwrap().channelHandlerContext().channel()
                : ((ConnectionBase) connection).channel();
    }

    /** The handler that tells HTTP/1 from HTTP/2 on a plain connection, while it is there. */
    public static @Nullable ChannelHandlerContext protocolChooser(ChannelPipeline pipeline) {
        return pipeline.context(Http1xOrH2CHandler.class);
    }

    /** Vert.x's pipe, but into whatever {@code wrap} makes of its destination. */
    public static <T> Pipe<T> pipe(ReadStream<T> source, UnaryOperator<WriteStream<T>> wrap) {
        return new PipeImpl<>(source) {
            @Override
            public Future<Void> to(WriteStream<T> destination) {
                return super.to(wrap.apply(destination));
            }
        };
    }

    /** Gives the handler the requests in an unknown version of HTTP too, which Vert.x would answer and never tell of. */
    public static void handleEveryRequest(HttpConnection connection, Handler<HttpServerRequest> handler) {
        if (connection instanceof Http1ServerConnection http1) {
            http1.handler(handler);
        }
    }

    /** A request that belongs to this context, whichever one is current. */
    public static Future<HttpClientRequest> request(HttpClientConnection connection, Context context) {
        return ((UnpooledHttpClientConnection) connection).request((ContextInternal) context, NO_OPTIONS);
    }

    /**
     * Hands over what a paused connection has already read. Netty reads to the end once the peer has closed, paused or
     * not, and Vert.x would drop that tail when it hears of the close.
     */
    public static void deliverUnread(ChannelPipeline pipeline) {
        if (pipeline.get(CONNECTION_HANDLER) instanceof VertxHandler<?> handler) {
            handler.getConnection().doResume();
        }
    }

    /** Frees what a paused connection has read and will never hand over. Vert.x leaks those buffers. */
    public static void dropUnread(ChannelPipeline pipeline) {
        if (pipeline.get(CONNECTION_HANDLER) instanceof VertxHandler<?> handler
                && UNREAD.get(handler.getConnection()) instanceof Deque<?> unread) {
            unread.forEach(ReferenceCountUtil::release);
            unread.clear();
        }
    }

    private static VarHandle unread() {
        try {
            return MethodHandles.privateLookupIn(VertxConnection.class, MethodHandles.lookup())
                    .findVarHandle(VertxConnection.class, "pending", Deque.class);
        } catch (ReflectiveOperationException failure) {
            throw new LinkageError("Vert.x's connection has changed", failure);
        }
    }

    /** Sends what waits for the end of the turn. */
    public static void flushNow(Channel channel) {
        ChannelHandlerContext first = channel.pipeline().firstContext();
        if (first != null) {
            first.flush();
        }
    }

    /** Closes at once, where an orderly close would wait for a peer that may never read. */
    @SuppressWarnings("FutureReturnValueIgnored") // Whoever cares hears of it as a close.
    public static void closeNow(Channel channel) {
        ChannelHandlerContext first = channel.pipeline().firstContext();
        if (first != null) {
            // A flush may be waiting for the end of the turn.
            first.flush().close();
        }
    }

    /**
     * The best transport that loads, with {@code acceptor} reading each accepted channel before Vert.x does. Vert.x tells
     * of a connection only once a whole request head has come, too late to count it or to time it out.
     */
    public static Transport transport(ChannelHandler acceptor) {
        Transport best = Transport.EPOLL != null && Transport.EPOLL.available() ? Transport.EPOLL : Transport.NIO;
        io.vertx.core.spi.transport.Transport plain = best.implementation();
        io.vertx.core.spi.transport.Transport hooked = proxy(
                io.vertx.core.spi.transport.Transport.class, (self, method, arguments) -> switch (method.getName()) {
                    case "serverChannelFactory" ->
                        withHandler(plain.serverChannelFactory((Boolean) arguments[0]), acceptor);
                    case "channelFactory" ->
                        withHandler(plain.channelFactory((Boolean) arguments[0]), new SettingsDeadline());
                    default -> method.invoke(plain, arguments);
                });
        return proxy(
                Transport.class,
                (self, method, arguments) ->
                        method.getName().equals("implementation") ? hooked : method.invoke(best, arguments));
    }

    private static ChannelFactory<Channel> withHandler(
            ChannelFactory<? extends Channel> factory, ChannelHandler handler) {
        return () -> {
            Channel channel = factory.newChannel();
            channel.pipeline().addLast(handler);
            return channel;
        };
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
