package rlgateway.proxy;

import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.streams.Pipe;
import io.vertx.core.streams.ReadStream;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import rlgateway.proxy.loop.VertxInternals;
import rlgateway.proxy.memory.Backlog;
import rlgateway.rules.Refusal;

/**
 * A request's body on its way to the upstream. It is held back until admission is over, counted against its limit, and
 * read to its end unused if the answer comes first.
 */
final class Upload implements ReadStream<Buffer> {
    static final long UNKNOWN = -1;

    /** Reading up to this much of a body that nobody wants is cheaper than a new connection. */
    private static final long WORTH_READING = 1 << 20;

    /** Closing on a client that is still sending resets the connection, and it may never read our answer. */
    private static final Duration MAX_DISCARD_TIME = Duration.ofSeconds(5);

    private static final long MAX_DISCARD_BYTES = 64 << 20;

    private final Exchange exchange;
    private final HttpServerRequest http;
    private final long length;
    private long maxSize = Long.MAX_VALUE;
    private long received;
    private boolean awaitsContinue;

    /** The first chunk, which is let in to learn whether there is a body at all. */
    private @Nullable Buffer held;

    private boolean flowing;
    private boolean arrived;
    private boolean endDelivered;
    private @Nullable Handler<Buffer> handler;
    private @Nullable Handler<Void> endHandler;
    private Runnable onProgress = () -> {};
    private @Nullable Runnable afterDiscarding;

    private Upload(Exchange exchange, long length) {
        this.exchange = exchange;
        this.http = exchange.http();
        this.length = length;
        this.awaitsContinue =
                http.version() != HttpVersion.HTTP_1_0 && http.headers().contains(HttpHeaders.EXPECT);
        http.handler(this::read).endHandler(end -> {
            arrived = true;
            stopDiscarding();
            deliverEnd();
        });
    }

    /** Null for a request that has no body. */
    static @Nullable Upload of(Exchange exchange, boolean multiplexed) {
        long length = declaredLength(exchange.http(), multiplexed);
        return length == 0 ? null : new Upload(exchange, length);
    }

    static long declaredLength(HttpServerRequest http, boolean multiplexed) {
        String length = http.getHeader(HttpHeaders.CONTENT_LENGTH);
        if (length != null) {
            return Long.parseLong(length);
        }
        return multiplexed || http.headers().contains(HttpHeaders.TRANSFER_ENCODING) ? UNKNOWN : 0;
    }

    void limitTo(long maxSize) throws Refusal {
        this.maxSize = maxSize;
        if (length > maxSize || received > maxSize) {
            throw new Refusal(413, tooLarge());
        }
    }

    private String tooLarge() {
        return "The request's body is larger than " + maxSize + " bytes.";
    }

    long length() {
        return length;
    }

    /** Whether the client has sent it all. */
    boolean ended() {
        return arrived;
    }

    /** An HTTP/2 request tells that it has no body only by ending. */
    boolean provedEmpty() {
        return arrived && received == 0 && http.version() == HttpVersion.HTTP_2;
    }

    boolean untouched() {
        return received == 0 && !arrived;
    }

    boolean waitsForClient() {
        return flowing && !arrived;
    }

    /** Asks the client for the body, if it is waiting to be asked, and reports each chunk, pause and end from now on. */
    void begin(Runnable onProgress) {
        this.onProgress = onProgress;
        if (awaitsContinue && untouched()) {
            http.response().writeContinue();
        }
        awaitsContinue = false;
    }

    private void read(Buffer chunk) {
        received += chunk.length();
        exchange.memory().chunkRead(chunk.length());
        if (exchange.finished()) {
            if (received > maxSize) {
                stopDiscarding();
            }
        } else if (received > maxSize) {
            exchange.fail(413, tooLarge());
        } else if (flowing && handler != null) {
            handler.handle(chunk);
            onProgress.run();
        } else if (exchange.memory().takeChunk(chunk.length())) {
            if (held == null) {
                held = chunk;
            } else {
                held = Buffer.buffer().appendBuffer(held).appendBuffer(chunk);
                exchange.memory().giveBackChunk(0);
            }
            // A body that is all here needs no pause, and its end then shows the connection to be ready for more.
            if (received != length) {
                http.pause();
            }
        }
    }

    private void deliverEnd() {
        // A request that was shed may have lost a chunk, and what is left must not pass for the whole.
        boolean whole = arrived && held == null && !exchange.memory().wasShed();
        if (whole && flowing && !endDelivered && endHandler != null && !exchange.finished()) {
            endDelivered = true;
            endHandler.handle(null);
            onProgress.run();
        }
    }

    /** Whether the upstream has been given all of it. */
    boolean delivered() {
        return endDelivered;
    }

    /** Whether the connection can serve another request once the rest has been thrown away. */
    boolean worthReading() {
        return !awaitsContinue && length != UNKNOWN && length - received <= WORTH_READING;
    }

    /** Reads what is left, within bounds, and then frees the connection, or closes it once the response is written. */
    void discard(ClientConnection connection, boolean close, Future<Void> written) {
        maxSize = received + MAX_DISCARD_BYTES;
        afterDiscarding = () -> {
            connection.ended(exchange.alarm());
            if (connection.multiplexed()) {
                if (!arrived) {
                    // Not sooner, since a reset drops whatever of the response still waits for the client's window.
                    written.onSuccess(done -> http.response().reset(0));
                }
                if (connection.overLimit()) {
                    written.onComplete(done -> connection.close());
                }
            } else if (close || !arrived) {
                written.onComplete(done -> connection.close());
            }
        };
        if (close && !connection.multiplexed()) {
            written.onSuccess(done -> connection.endOutput());
        }
        http.exceptionHandler(cause -> stopDiscarding());
        exchange.alarm().set(MAX_DISCARD_TIME, this::stopDiscarding);
        if (arrived) {
            stopDiscarding();
        } else {
            http.resume();
        }
    }

    void stopDiscarding() {
        Runnable after = afterDiscarding;
        afterDiscarding = null;
        if (after != null) {
            after.run();
        }
    }

    @Override
    public Pipe<Buffer> pipe() {
        pause();
        return VertxInternals.pipe(this, upstream -> new Backlog(upstream, exchange.memory(), null, 0));
    }

    @Override
    public ReadStream<Buffer> pause() {
        flowing = false;
        if (!arrived && !exchange.finished()) {
            http.pause();
        }
        return this;
    }

    @Override
    public ReadStream<Buffer> resume() {
        if (exchange.finished()) {
            return this;
        }
        flowing = true;
        Buffer first = held;
        if (first != null && handler != null) {
            held = null;
            exchange.memory().giveBackChunk(first.length());
            handler.handle(first);
        }
        if (flowing && !arrived) {
            http.resume();
        }
        deliverEnd();
        onProgress.run();
        return this;
    }

    @Override
    public ReadStream<Buffer> fetch(long amount) {
        throw new UnsupportedOperationException("A pipe only pauses and resumes");
    }

    @Override
    public ReadStream<Buffer> handler(@Nullable Handler<Buffer> handler) {
        this.handler = handler;
        return this;
    }

    @Override
    public ReadStream<Buffer> endHandler(@Nullable Handler<Void> endHandler) {
        this.endHandler = endHandler;
        return this;
    }

    /** The exchange hears of the client's failures itself, and resets the upstream request. */
    @Override
    public ReadStream<Buffer> exceptionHandler(@Nullable Handler<Throwable> handler) {
        return this;
    }
}
