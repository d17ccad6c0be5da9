package rlgateway.proxy;

import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.net.NetSocket;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import rlgateway.proxy.loop.VertxInternals;
import rlgateway.proxy.memory.Backlog;
import rlgateway.proxy.memory.Valve;
import rlgateway.proxy.upstream.Connector;
import rlgateway.proxy.upstream.UpstreamConnection;

/** An accepted WebSocket: bytes both ways, each at its reader's pace, until either side closes or both fall silent. */
final class Tunnel {
    /** How long a side that outlives the other has to read what was sent to it. */
    private static final Duration GRACE = Duration.ofSeconds(10);

    private final Exchange exchange;
    private final UpstreamConnection connection;
    private final NetSocket upstream;
    private final Duration idleTimeout;
    private final Runnable end = this::end;
    private @Nullable NetSocket client;
    private long bytesSent;
    private boolean ending;
    private Future<Void> lastWriteUpstream = Future.succeededFuture();
    private Future<Void> lastWriteToClient = Future.succeededFuture();

    Tunnel(Exchange exchange, UpstreamConnection connection, NetSocket upstream, Duration idleTimeout) {
        this.exchange = exchange;
        this.connection = connection;
        this.upstream = upstream;
        this.idleTimeout = idleTimeout;
    }

    static boolean isAccepted(HttpClientResponse response) {
        return response.statusCode() == 101
                && response.headers().contains(HttpHeaders.UPGRADE, HttpHeaders.WEBSOCKET, true);
    }

    void open() {
        upstream.pause();
        exchange.alarm().set(idleTimeout, end);
        exchange.connection().becameTunnel();
        exchange.response().putHeader("Connection", "Upgrade").putHeader("Upgrade", "websocket");
        exchange.http().toNetSocket().onFailure(cause -> end()).onSuccess(socket -> {
            client = socket;
            Valve fromClient = new Valve(VertxInternals.channel(exchange.http().connection()));
            Backlog up = new Backlog(upstream, exchange.memory(), fromClient, Connector.CHUNK_SIZE);
            Backlog down = connection.backlogTo(socket, exchange.memory());
            relay(socket, up, chunk -> lastWriteUpstream = up.write(chunk));
            relay(upstream, down, chunk -> {
                bytesSent += chunk.length();
                lastWriteToClient = down.write(chunk);
            });
        });
    }

    private void relay(NetSocket from, Backlog to, Handler<Buffer> write) {
        to.drainHandler(drained -> from.resume());
        from.handler(chunk -> {
            if (exchange.finished()) {
                return;
            }
            write.handle(chunk);
            exchange.alarm().set(idleTimeout, end);
            if (!ending && to.writeQueueFull()) {
                from.pause();
            }
        });
        from.exceptionHandler(cause -> closed(from))
                .closeHandler(closed -> closed(from))
                .resume();
    }

    /** What a closed side had already sent is in memory, and is passed on before the end. */
    private void closed(NetSocket side) {
        if (!ending) {
            ending = true;
            side.resume();
            exchange.worker().scheduler().execute(end);
        }
    }

    private void end() {
        exchange.tunnelClosed(bytesSent);
    }

    /** Closes the client's side, once it has been sent all. */
    void close() {
        if (client != null) {
            client.resume();
        }
        whenWritten(lastWriteToClient, exchange.connection()::close);
    }

    /** Runs {@code close} once the upstream has been sent all. */
    void afterUpstreamWritten(Runnable close) {
        whenWritten(lastWriteUpstream, close);
    }

    private static void whenWritten(Future<Void> write, Runnable then) {
        (write.isComplete() ? write : write.timeout(GRACE.toMillis(), TimeUnit.MILLISECONDS))
                .onComplete(done -> then.run());
    }
}
