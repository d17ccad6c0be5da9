package rlgateway.proxy.memory;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.AsciiString;
import io.netty.util.ReferenceCountUtil;
import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.http.Http1ServerConfig;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.impl.http1.VertxHttpRequestDecoder;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import rlgateway.proxy.loop.VertxInternals;
import rlgateway.proxy.memory.MemoryBudget.Use;

/**
 * Vert.x's HTTP/1 decoder, counting. It counts objects as well as bytes, since short header lines, small chunks and
 * pipelined requests each take some thirty times their length.
 */
final class Http1Meter extends VertxHttpRequestDecoder implements Meter {
    /** The objects of a request that waits its turn. Those of the open one are part of a connection's fixed cost. */
    private static final int REQUEST_BYTES = 1024;

    /** Reading stops while more than this waits for its turn. */
    private static final int MAX_UNREAD = 64 * 1024;

    private final ConnectionMemory connection;
    private final Channel channel;
    private final Valve valve;
    private final Queue<Decoded> waiting = new ArrayDeque<>(1);
    private @Nullable Decoded decoding;
    private boolean inBody;
    private long unread;

    /** Netty keeps a buffer that fits the longest line until the connection closes. */
    private long lineBuffer;

    private Http1Meter(Channel channel, Http1ServerConfig limits, ConnectionMemory connection) {
        super(limits);
        this.connection = connection;
        this.channel = channel;
        this.valve = new Valve(channel);
    }

    static Http1Meter install(Channel channel, Http1ServerConfig limits, ConnectionMemory connection) {
        Http1Meter meter = new Http1Meter(channel, limits, connection);
        channel.pipeline().replace(VertxInternals.REQUEST_DECODER, VertxInternals.REQUEST_DECODER, meter);
        return meter;
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf input, List<Object> messages) throws Exception {
        if (decoding == null) {
            decoding = new Decoded();
        }
        int start = input.readerIndex();
        if (!connection.wasShed()) {
            super.decode(context, input, messages);
            count(decoding, input.readerIndex() - start, messages);
        }
        if (connection.wasShed()) {
            input.skipBytes(input.readableBytes());
            messages.forEach(ReferenceCountUtil::release);
            messages.clear();
        }
    }

    /** Netty's one call for each line of a head or of trailers. */
    @Override
    protected AsciiString splitHeaderName(byte[] line, int start, int length) {
        lineBuffer = Math.max(lineBuffer, line.length);
        if (decoding != null) {
            decoding.hasTrailers = inBody;
            if (!decoding.take(ConnectionMemory.LINE_BYTES, Use.NEW_REQUEST)) {
                throw new DecoderException("No room");
            }
        }
        return super.splitHeaderName(line, start, length);
    }

    private void count(Decoded request, int consumed, List<Object> messages) {
        int body = 0;
        boolean wasInBody = inBody;
        for (int at = 0; at < messages.size(); at++) {
            Object message = messages.get(at);
            if (message instanceof HttpRequest head) {
                inBody = true;
                // The target is copied for matching and for the log.
                request.take(REQUEST_BYTES + 2L * head.uri().length(), Use.NEW_REQUEST);
                waiting.add(request);
                unread += REQUEST_BYTES;
            } else if (message instanceof HttpContent chunk && !isBareEnd(chunk)) {
                body += chunk.content().readableBytes();
                request.chunkDecoded(chunk.content().readableBytes());
            }
        }
        if (!wasInBody || request.hasTrailers) {
            request.take(consumed, Use.NEW_REQUEST);
        } else {
            // A chunk's size line may be as long as a request line.
            lineBuffer = Math.max(lineBuffer, 2L * (consumed - body));
        }
        if (!messages.isEmpty() && messages.get(messages.size() - 1) instanceof LastHttpContent) {
            inBody = false;
            decoding = null;
            request.sideEnded();
        }
    }

    /** Vert.x makes no chunk of this one. */
    @SuppressWarnings("ReferenceEquality")
    private static boolean isBareEnd(HttpContent chunk) {
        return chunk == LastHttpContent.EMPTY_LAST_CONTENT;
    }

    @Override
    public long unparsedAfterRead(int bytes) {
        if (unread > MAX_UNREAD) {
            valve.shut(late -> !clientHasLeft());
        }
        return lineBuffer + Leftovers.in(internalBuffer());
    }

    /** Only a close makes Netty read on like this, through megabytes that nobody wants any more. */
    private boolean clientHasLeft() {
        return !channel.config().isAutoRead() && unread > 4 * MAX_UNREAD;
    }

    @Override
    public RequestMemory claim(HttpServerRequest request) {
        Decoded next = waiting.poll();
        if (next == null) {
            // Netty makes up a request for a head that the close cut short.
            return new RequestMemory(connection);
        }
        read(REQUEST_BYTES);
        return next;
    }

    private void read(long bytes) {
        unread -= bytes;
        if (unread <= MAX_UNREAD) {
            valve.open();
        }
    }

    /** It is held until both the request and the response are over, and either may end first. */
    private final class Decoded extends RequestMemory implements Handler<AsyncResult<Void>> {
        private int openSides = 2;
        private long unreadBody;
        private boolean hasTrailers;

        Decoded() {
            super(connection);
        }

        void chunkDecoded(int length) {
            takeChunk(length);
            unreadBody += ConnectionMemory.CHUNK_BYTES + length;
            unread += ConnectionMemory.CHUNK_BYTES + length;
        }

        @Override
        public void chunkRead(int length) {
            super.chunkRead(length);
            long bytes = Math.min(unreadBody, ConnectionMemory.CHUNK_BYTES + length);
            unreadBody -= bytes;
            read(bytes);
        }

        @Override
        public void endsWith(Future<Void> lastWrite) {
            lastWrite.onComplete(this);
        }

        @Override
        public void handle(AsyncResult<Void> written) {
            sideEnded();
        }

        void sideEnded() {
            if (--openSides == 0) {
                read(unreadBody);
                unreadBody = 0;
                release();
            }
        }
    }
}
