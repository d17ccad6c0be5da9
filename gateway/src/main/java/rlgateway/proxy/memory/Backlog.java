package rlgateway.proxy.memory;

import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.streams.WriteStream;
import org.jspecify.annotations.Nullable;
import rlgateway.proxy.memory.MemoryBudget.Use;

/**
 * The part of a body that has been written to a peer and has not left yet. It is counted, and full by its bytes, where
 * Vert.x's queue is full at sixteen chunks of any size.
 */
public final class Backlog implements WriteStream<Buffer> {
    private static final int FULL = 128 * 1024;

    /** The buffers, promises and queue entries of one write. */
    private static final int WRITE_BYTES = 1024;

    private final WriteStream<Buffer> destination;
    private final RequestMemory memory;
    private final @Nullable Valve source;
    private final int sourceWindow;
    private @Nullable Handler<Void> drainHandler;
    private long unsent;
    private boolean full;

    /** What came from the source after it was told to stop, and waits in its queue. */
    private long late;

    /**
     * @param source to shut while this is full; null if the source stops by itself
     * @param sourceWindow how much the source may yet hold once it is paused, unless a meter counts that
     */
    public Backlog(WriteStream<Buffer> destination, RequestMemory memory, @Nullable Valve source, int sourceWindow) {
        this.destination = destination;
        this.memory = memory;
        this.source = source;
        this.sourceWindow = sourceWindow;
    }

    /** Fails if there is no room, by when the request has been shed. */
    @Override
    public Future<Void> write(Buffer chunk) {
        int length = chunk.length();
        long wasLate = Math.min(late, length);
        late -= wasLate;
        memory.giveBack(wasLate);
        if (!memory.take(WRITE_BYTES + length, Use.OPEN_REQUEST)) {
            fill();
            return Future.failedFuture("No room");
        }
        unsent += WRITE_BYTES + length;
        Future<Void> written = destination.write(chunk).andThen((done, failure) -> left(length));
        if (unsent > FULL) {
            fill();
        }
        return written;
    }

    private void fill() {
        if (!full) {
            full = true;
            memory.take(sourceWindow, Use.OPEN_REQUEST);
            if (source != null) {
                source.shut(this::takeLate);
            }
        }
    }

    private boolean takeLate(int bytes) {
        late += bytes;
        return memory.take(bytes, Use.OPEN_REQUEST);
    }

    private void left(int length) {
        unsent -= WRITE_BYTES + length;
        memory.giveBack(WRITE_BYTES + length);
        if (full && unsent <= FULL / 2) {
            full = false;
            memory.giveBack(sourceWindow);
            if (source != null) {
                source.open();
            }
            if (drainHandler != null) {
                drainHandler.handle(null);
            }
        }
    }

    @Override
    public boolean writeQueueFull() {
        return full;
    }

    @Override
    public Backlog drainHandler(@Nullable Handler<Void> handler) {
        drainHandler = handler;
        return this;
    }

    @Override
    public Future<Void> end() {
        return destination.end();
    }

    @Override
    public Backlog exceptionHandler(@Nullable Handler<Throwable> handler) {
        destination.exceptionHandler(handler);
        return this;
    }

    @Override
    public Backlog setWriteQueueMaxSize(int size) {
        throw new UnsupportedOperationException("A pipe does not set a size");
    }
}
