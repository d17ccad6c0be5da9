package rlgateway.proxy.memory;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http2.Http2Connection;
import io.netty.handler.codec.http2.Http2ConnectionAdapter;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2FrameListenerDecorator;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2Settings;
import io.netty.handler.codec.http2.Http2Stream;
import io.vertx.core.http.HttpServerRequest;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import rlgateway.proxy.loop.VertxInternals;
import rlgateway.proxy.memory.MemoryBudget.Use;

/** Counts an HTTP/2 connection's frames before Vert.x hears of them. A stream is held until Netty closes it. */
final class Http2Meter extends Http2FrameListenerDecorator implements Meter {
    /** The objects of a stream and of its way to the upstream. A connection's fixed cost covers one stream's. */
    private static final int STREAM_BYTES = 10 * 1024;

    /** Acknowledgements and refusals are counted this many at a time. */
    private static final int REPLIES = 16;

    private static final int REPLY_BYTES = 512;

    private final ConnectionMemory connection;
    private final Runnable refused;
    private final Http2ConnectionHandler handler;
    private final Http2Connection streams;
    private final Http2Connection.PropertyKey key;
    private long unparsed;
    private long bodyInRead;
    private boolean frameInRead = true;
    private int replies;

    private Http2Meter(Http2ConnectionHandler handler, ConnectionMemory connection, Runnable refused) {
        super(handler.decoder().frameListener());
        this.connection = connection;
        this.refused = refused;
        this.handler = handler;
        this.streams = handler.connection();
        this.key = streams.newKey();
    }

    static Http2Meter install(Channel channel, ConnectionMemory connection, Runnable refused) {
        Http2ConnectionHandler handler = channel.pipeline().get(Http2ConnectionHandler.class);
        Http2Meter meter = new Http2Meter(handler, connection, refused);
        handler.decoder().frameListener(meter);
        handler.connection().addListener(new Http2ConnectionAdapter() {
            @Override
            public void onStreamClosed(Http2Stream stream) {
                RequestMemory request = stream.removeProperty(meter.key);
                if (request != null) {
                    request.release();
                }
            }
        });
        return meter;
    }

    /** Netty's decoder gives every head to this one of the two methods. */
    @Override
    public void onHeadersRead(
            ChannelHandlerContext context,
            int streamId,
            Http2Headers headers,
            int dependency,
            short weight,
            boolean exclusive,
            int padding,
            boolean last)
            throws Http2Exception {
        frameRead();
        if (requestOf(streamId) == null) {
            RequestMemory request = new RequestMemory(connection) {
                @Override
                void cutOff() {
                    var unused = handler.resetStream(
                            context, streamId, Http2Error.INTERNAL_ERROR.code(), context.newPromise());
                    context.flush();
                }
            };
            int objects = connection.betweenRequests() ? 0 : STREAM_BYTES;
            if (!request.tryToTake(objects + sizeOf(headers), Use.NEW_REQUEST)) {
                refused.run();
                replied(context);
                throw Http2Exception.streamError(streamId, Http2Error.REFUSED_STREAM, "No room");
            }
            streams.stream(streamId).setProperty(key, request);
        }
        super.onHeadersRead(context, streamId, headers, dependency, weight, exclusive, padding, last);
    }

    /** Each line is kept as it was decoded, and again as the strings that we make of it. */
    private static long sizeOf(Http2Headers headers) {
        long size = 0;
        for (Map.Entry<CharSequence, CharSequence> line : headers) {
            size += ConnectionMemory.LINE_BYTES
                    + 2L * (line.getKey().length() + line.getValue().length());
        }
        return size;
    }

    @Override
    public int onDataRead(ChannelHandlerContext context, int streamId, ByteBuf data, int padding, boolean last)
            throws Http2Exception {
        bodyInRead += data.readableBytes();
        RequestMemory request = requestOf(streamId);
        boolean room = request == null || request.takeChunk(data.readableBytes());
        frameRead();
        return room ? super.onDataRead(context, streamId, data, padding, last) : data.readableBytes() + padding;
    }

    @Override
    public void onPingRead(ChannelHandlerContext context, long data) throws Http2Exception {
        replied(context);
        super.onPingRead(context, data);
    }

    @Override
    public void onSettingsRead(ChannelHandlerContext context, Http2Settings settings) throws Http2Exception {
        replied(context);
        super.onSettingsRead(context, settings);
    }

    @Override
    public void onWindowUpdateRead(ChannelHandlerContext context, int streamId, int increment) throws Http2Exception {
        frameRead();
        super.onWindowUpdateRead(context, streamId, increment);
    }

    /** Replies are written whether or not the client reads them. */
    private void replied(ChannelHandlerContext context) throws Http2Exception {
        if (++replies == REPLIES) {
            replies = 0;
            ChannelFuture sent = context.writeAndFlush(Unpooled.EMPTY_BUFFER);
            VertxInternals.flushNow(context.channel());
            int bytes = REPLIES * REPLY_BYTES;
            if (!sent.isDone() && connection.take(bytes, Use.NEW_REQUEST)) {
                sent.addListener(done -> connection.giveBack(bytes));
            }
        }
        frameRead();
    }

    private void frameRead() throws Http2Exception {
        frameInRead = true;
        if (connection.wasShed()) {
            // Nothing else keeps Netty from the rest of what it has read.
            throw Http2Exception.connectionError(Http2Error.ENHANCE_YOUR_CALM, "No room");
        }
    }

    /** Netty does not tell how much of an unfinished head it has gathered, so this takes the most that it can be. */
    @Override
    public long unparsedAfterRead(int bytes) {
        unparsed = frameInRead ? Math.max(0, bytes - bodyInRead) : unparsed + bytes;
        frameInRead = false;
        bodyInRead = 0;
        return unparsed + Leftovers.of(handler);
    }

    @Override
    public RequestMemory claim(HttpServerRequest request) {
        return requireNonNull(requestOf((int) request.streamId()));
    }

    private @Nullable RequestMemory requestOf(int streamId) {
        Http2Stream stream = streams.stream(streamId);
        return stream == null ? null : stream.getProperty(key);
    }
}
