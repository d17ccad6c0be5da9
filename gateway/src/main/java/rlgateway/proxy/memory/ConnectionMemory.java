package rlgateway.proxy.memory;

import io.netty.channel.Channel;
import io.netty.handler.ssl.SslHandler;
import io.vertx.core.http.Http1ServerConfig;
import io.vertx.core.http.HttpServerRequest;
import org.jspecify.annotations.Nullable;
import rlgateway.proxy.memory.MemoryBudget.Use;

/**
 * One client connection's account with the budget. A method that gives a boolean tells whether there is room. If there
 * is none, the connection has been shed, and its caller drops what it meant to keep.
 */
public final class ConnectionMemory {
    /** What a connection may hold without asking, so that a usual request passes whatever the others hold. */
    static final int ALLOWANCE = 12 * 1024;

    /** The objects around a piece of a body. */
    static final int CHUNK_BYTES = 256;

    /** The objects around a header line, and around its copy for the upstream. */
    static final int LINE_BYTES = 160;

    private final MemoryBudget budget;
    private final Runnable close;
    private @Nullable Meter meter;
    private @Nullable SslHandler tls;
    private long held;
    private long borrowed;
    private long unparsed;
    private int openRequests;
    private boolean shed;
    private boolean freed;

    /** @param close ends the connection, which gets no more room from then on */
    public ConnectionMemory(MemoryBudget budget, Runnable close) {
        this.budget = budget;
        this.close = close;
    }

    /** Must come before Vert.x's decoder has been given a byte. */
    public void meterHttp1(Channel channel, Http1ServerConfig limits) {
        if (meter == null) {
            tls = channel.pipeline().get(SslHandler.class);
            meter = Http1Meter.install(channel, limits, this);
        }
    }

    /** @param refused hears of each stream that is refused for want of room */
    public void meterHttp2(Channel channel, Runnable refused) {
        tls = channel.pipeline().get(SslHandler.class);
        meter = Http2Meter.install(channel, this, refused);
    }

    /** Bytes have come from the socket, and are about to be parsed. */
    public boolean beginRead(int bytes) {
        return holdUnparsed(unparsed + bytes);
    }

    public void endRead(int bytes) {
        // A handshake has no meter, and is held until it is over.
        if (meter != null && !shed) {
            holdUnparsed(Leftovers.of(tls) + meter.unparsedAfterRead(bytes));
        }
    }

    private boolean holdUnparsed(long bytes) {
        long more = bytes - unparsed;
        unparsed = bytes;
        return take(more, openRequests > 0 ? Use.READING : Use.NEW_REQUEST);
    }

    /** The account of the request that is beginning. */
    public RequestMemory begin(HttpServerRequest request) {
        RequestMemory memory = meter == null ? new RequestMemory(this) : meter.claim(request);
        memory.begin();
        return memory;
    }

    void countOpenRequests(int more) {
        openRequests += more;
    }

    /** Whether every request has been read to its end, and every response has left. */
    public boolean betweenRequests() {
        return openRequests == 0;
    }

    /** Whether the connection was closed for want of room. */
    boolean wasShed() {
        return shed;
    }

    /**
     * Netty has let go of the closed connection. That is later than the close: it first serves every other socket that
     * was ready, and each of those would otherwise be given the same room again.
     */
    public void free() {
        freed = true;
        meter = null;
        tls = null;
        budget.giveBack(borrowed);
        borrowed = 0;
    }

    /** Sheds the connection if there is no room. Negative bytes are given back. */
    boolean take(long bytes, Use use) {
        if (!tryToTake(bytes, use)) {
            shed();
        }
        return !shed;
    }

    void shed() {
        if (!shed) {
            shed = true;
            close.run();
        }
    }

    void giveBack(long bytes) {
        tryToTake(-bytes, Use.OPEN_REQUEST);
    }

    boolean tryToTake(long bytes, Use use) {
        if (shed || freed) {
            return !shed;
        }
        long more = Math.max(0, held + bytes - ALLOWANCE) - borrowed;
        if (more > 0 && !budget.take(more, use)) {
            return false;
        }
        if (more < 0) {
            budget.giveBack(-more);
        }
        borrowed += more;
        held += bytes;
        return true;
    }
}
