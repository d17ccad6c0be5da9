package rlgateway.proxy.upstream;

import io.netty.channel.Channel;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientConnection;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.streams.WriteStream;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import rlgateway.engine.Scheduler;
import rlgateway.proxy.loop.Alarm;
import rlgateway.proxy.loop.VertxInternals;
import rlgateway.proxy.memory.Backlog;
import rlgateway.proxy.memory.RequestMemory;
import rlgateway.proxy.memory.Valve;

/** A pooled connection, which carries one request at a time or, on HTTP/2, several. */
public final class UpstreamConnection {
    /** Servers take many resets for an attack and close the connection, on other clients' streams too. */
    private static final int MAX_RESETS = 50;

    private final Pool pool;
    private final Pool.Lane lane;
    private final HttpClientConnection connection;
    private final Channel channel;
    private final Context context;
    private final Alarm idleAlarm;
    private final Valve valve;
    private final Runnable retire = this::retire;
    private int borrowers;
    private int resets;
    private boolean retired;

    /** Whether it stands in its lane's stack. */
    boolean offered;

    UpstreamConnection(
            Pool pool, Pool.Lane lane, HttpClientConnection connection, Context context, Scheduler scheduler) {
        this.pool = pool;
        this.lane = lane;
        this.connection = connection;
        this.channel = VertxInternals.channel(connection);
        this.context = context;
        this.valve = new Valve(channel);
        this.idleAlarm = new Alarm(scheduler);
        channel.closeFuture().addListener(closed -> {
            retired = true;
            idleAlarm.cancel();
            // Not from within the close, which may itself come from within the pool.
            scheduler.execute(() -> pool.closed(this));
        });
        if (multiplexed()) {
            VertxInternals.onGoAway(channel, this::retire);
        } else {
            VertxInternals.onEviction(connection, () -> retired = true);
        }
    }

    public Endpoint endpoint() {
        return lane.endpoint;
    }

    Pool.Lane lane() {
        return lane;
    }

    public boolean multiplexed() {
        return connection.protocolVersion() == HttpVersion.HTTP_2;
    }

    public Future<HttpClientRequest> request() {
        return VertxInternals.request(connection, context);
    }

    /** For what is read from this connection and written to a client. */
    public Backlog backlogTo(WriteStream<Buffer> client, RequestMemory memory) {
        return multiplexed()
                ? new Backlog(client, memory, null, Connector.STREAM_WINDOW)
                : new Backlog(client, memory, valve, Connector.CHUNK_SIZE);
    }

    boolean idle() {
        return borrowers == 0;
    }

    boolean hasRoom() {
        return !retired
                && borrowers < (multiplexed() ? Math.min(connection.maxActiveStreams(), Connector.MAX_STREAMS) : 1);
    }

    void borrow() {
        borrowers++;
        idleAlarm.clear();
    }

    /**
     * Ends one borrower's use.
     *
     * @param keepFor how long the server will keep it open, if less than we would; zero if it must not be used again
     */
    public void release(@Nullable Duration keepFor) {
        borrowers--;
        valve.open();
        lane.endpoint.inFlight.decrementAndGet();
        offer(keepFor);
    }

    /** Ends the use of a borrower whose request was reset or has failed. */
    public void releaseUnfinished() {
        release(multiplexed() && ++resets < MAX_RESETS ? null : Duration.ZERO);
    }

    /** Makes it available to others, if it can still be used. */
    void offer(@Nullable Duration keepFor) {
        if (retired || pool.retired() || (keepFor != null && keepFor.isZero())) {
            retire();
            return;
        }
        if (idle()) {
            Duration ours = pool.idleTimeout();
            idleAlarm.set(keepFor == null || keepFor.compareTo(ours) > 0 ? ours : keepFor, retire);
        }
        pool.available(this);
    }

    /** Takes no more requests, and closes once those it has are over. */
    void retire() {
        retired = true;
        if (idle()) {
            VertxInternals.closeNow(channel);
        }
    }
}
