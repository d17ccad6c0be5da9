package rlgateway.proxy;

import static java.util.Objects.requireNonNull;

import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpClosedException;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.net.HostAndPort;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import rlgateway.admission.Ticket;
import rlgateway.observe.OutOfMemory;
import rlgateway.proxy.headers.HopByHop;
import rlgateway.proxy.headers.Inbound;
import rlgateway.proxy.headers.UpstreamHeaders;
import rlgateway.proxy.upstream.Borrower;
import rlgateway.proxy.upstream.Endpoint;
import rlgateway.proxy.upstream.Pool;
import rlgateway.proxy.upstream.UpstreamConnection;
import rlgateway.proxy.upstream.UpstreamFailure;
import rlgateway.proxy.upstream.Withdrawable;
import rlgateway.rules.Action;
import rlgateway.rules.Causes;
import rlgateway.rules.Location;
import rlgateway.rules.PathRule;
import rlgateway.rules.Request;
import rlgateway.rules.Tracker;

/** An admitted request's way to an upstream: the connection, the one retry, the timeouts and the latency clock. */
final class Forwarding implements Borrower, WebProxy.Call {
    private static final Set<HttpMethod> IDEMPOTENT = Set.of(
            HttpMethod.GET, HttpMethod.HEAD, HttpMethod.OPTIONS, HttpMethod.TRACE, HttpMethod.PUT, HttpMethod.DELETE);

    /** They are written without regard to the client's pace, so their number needs a bound. */
    private static final int MAX_EARLY_HINTS = 8;

    /** HTTP/2's CANCEL. */
    private static final int CANCEL = 8;

    private final Exchange exchange;
    private final Inbound inbound;
    private final Action.Forward forward;
    private final Ticket ticket;
    private final Pool pool;
    private final long startedAt;
    private final Withdrawable borrower = new Withdrawable(this);
    private final Runnable timedOut = this::timedOut;

    private @Nullable Upload body;
    private @Nullable UpstreamConnection connection;
    private @Nullable HttpClientRequest request;
    private @Nullable Download download;
    private @Nullable Tunnel tunnel;
    private boolean retried;
    private boolean waitingOnClient;
    private int earlyHints;

    Forwarding(Exchange exchange, Inbound inbound, Action.Forward forward, Ticket ticket, Pool pool, long startedAt) {
        this.exchange = exchange;
        this.inbound = inbound;
        this.forward = forward;
        this.ticket = ticket;
        this.pool = pool;
        this.startedAt = startedAt;
        this.body = exchange.upload();
    }

    void start() {
        ticket.forwarding();
        if (inbound.multiplexed() && body != null && body.untouched()) {
            // If the request ends with its head, we hear of that right after this turn.
            exchange.worker().scheduler().execute(() -> exchange.attempt(() -> pool.borrow(borrower)));
        } else {
            pool.borrow(borrower);
        }
    }

    @Override
    public Need need() {
        if (inbound.upgrade()) {
            return Need.HTTP_1;
        }
        return exchange.grpc() ? Need.HTTP_2 : Need.ANY;
    }

    @Override
    public boolean wantsNewConnection() {
        return retried;
    }

    @Override
    public void notConnected(UpstreamFailure failure, @Nullable Endpoint lastTried) {
        exchange.record().upstreamAddress = lastTried == null ? null : lastTried.toString();
        fail(failure, null);
    }

    @Override
    public void connected(UpstreamConnection borrowed) {
        connection = borrowed;
        exchange.record().upstreamAddress = borrowed.endpoint().toString();
        borrowed.request().onComplete((created, cause) -> {
            if (cause != null) {
                exchange.attempt(() -> retryOrFail(true, cause));
            } else if (exchange.finished()) {
                created.exceptionHandler(ignored -> {}).reset(CANCEL);
            } else {
                exchange.attempt(() -> send(created, borrowed));
            }
        });
    }

    private void send(HttpClientRequest created, UpstreamConnection borrowed) {
        request = created;
        if (body != null && body.provedEmpty()) {
            body = null;
        }
        writeHead(created, borrowed);
        // The same failure also fails the response, where we hear of it.
        created.exceptionHandler(ignored -> {}).earlyHintsHandler(this::relayEarlyHints);
        exchange.markSent();
        progressed();
        if (inbound.upgrade()) {
            created.putHeader(HttpHeaders.CONNECTION, HttpHeaders.UPGRADE)
                    .putHeader(HttpHeaders.UPGRADE, HttpHeaders.WEBSOCKET)
                    .connect()
                    .onSuccess(this::responded)
                    .onFailure(cause -> failed(created, cause));
            return;
        }
        if (body != null) {
            body.begin(this::progressed);
        }
        exchange.worker().webProxy().send(exchange.http(), this);
        exchange.watchClient();
        if (body != null && body.length() == Upload.UNKNOWN && body.untouched() && !exchange.finished()) {
            // In a stream the upstream may speak first.
            created.writeHead();
        }
    }

    private void writeHead(HttpClientRequest created, UpstreamConnection borrowed) {
        Request client = inbound.request();
        Location location = requireNonNull(client.location());
        created.setURI(
                forward.stripPrefix() && location.selector().path() instanceof PathRule.Prefix prefix
                        ? client.target().forwardedWithout(prefix)
                        : client.target().forwarded());
        String host = Objects.requireNonNullElse(forward.upstream().hostHeader(), inbound.authority());
        if (host.isEmpty()) {
            host = borrowed.endpoint().authority();
        }
        if (borrowed.multiplexed()) {
            created.authority(HostAndPort.parseAuthority(host, -1));
        } else {
            // As a header, since Vert.x would drop a port that it takes for the default.
            created.headers().add(UpstreamHeaders.HOST, host);
        }
        UpstreamHeaders.write(
                inbound, forward, exchange.configuration().addressing().header(), created.headers());
        if (!ticket.jsonPointers().isEmpty()) {
            created.headers().set(HttpHeaders.ACCEPT_ENCODING, HttpHeaders.IDENTITY);
        }
    }

    @Override
    public HttpClientRequest upstreamRequest() {
        return requireNonNull(request);
    }

    @Override
    public @Nullable Upload body() {
        return body;
    }

    private void relayEarlyHints(MultiMap hints) {
        if (!exchange.finished()
                && exchange.http().version() != HttpVersion.HTTP_1_0
                && ++earlyHints <= MAX_EARLY_HINTS) {
            MultiMap relayed = MultiMap.caseInsensitiveMultiMap();
            HopByHop.of(hints).copyOthers(hints, relayed);
            exchange.response().writeEarlyHints(relayed);
        }
    }

    @Override
    public void responded(HttpClientResponse response) {
        response.exceptionHandler(cause -> fail(UpstreamFailure.BROKEN, cause));
        exchange.attempt(() -> {
            boolean switches = inbound.upgrade() && Tunnel.isAccepted(response);
            UpstreamConnection source = requireNonNull(connection);
            Download relay = new Download(
                    exchange, this, response, source.backlogTo(exchange.response(), exchange.memory()), ticket);
            if (!relay.copyHead() || (response.statusCode() < 200 && !switches)) {
                fail(UpstreamFailure.BROKEN, null);
                return;
            }
            ticket.reached(switches ? Tracker.Measure.COMPLETE : Tracker.Measure.HEAD);
            ticket.responded(response.statusCode(), name -> Objects.requireNonNullElse(response.getHeader(name), ""));
            exchange.completeHead();
            if (switches) {
                tunnel = new Tunnel(exchange, source, response.netSocket(), forward.streamIdleTimeout());
                tunnel.open();
            } else {
                download = relay;
                progressed();
                relay.start();
            }
        });
    }

    @Override
    public void failed(HttpClientRequest attempt, Throwable cause) {
        if (attempt.equals(request)) {
            exchange.attempt(() -> retryOrFail(
                    body == null && IDEMPOTENT.contains(exchange.http().method()), cause));
        }
    }

    private void retryOrFail(boolean safe, Throwable cause) {
        if (safe && !retried) {
            retried = true;
            exchange.alarm().clear();
            releaseConnection();
            pool.borrow(borrower);
        } else {
            fail(UpstreamFailure.BROKEN, cause);
        }
    }

    /** Something moved, or the turn passed between client and upstream: the timeout and the latency clock follow. */
    void progressed() {
        if (exchange.finished()) {
            return;
        }
        boolean onClient = download == null ? body != null && body.waitsForClient() : download.waitsForClient();
        if (onClient != waitingOnClient) {
            waitingOnClient = onClient;
            ticket.waitingOnClient(onClient);
        }
        Duration timeout = forward.responseTimeout();
        if (download != null || (onClient && exchange.grpc())) {
            timeout = forward.streamIdleTimeout();
        } else if (onClient) {
            timeout = exchange.configuration().limits().bodyTimeout();
        }
        exchange.alarm().set(timeout, timedOut);
    }

    private void timedOut() {
        if (waitingOnClient) {
            exchange.fail(408, "The client took too long.");
        } else {
            fail(UpstreamFailure.TIMEOUT, null);
        }
    }

    private void fail(UpstreamFailure failure, @Nullable Throwable cause) {
        OutOfMemory.exitIfBehind(cause);
        // Shedding breaks the upstream request too, which is no fault of the upstream's.
        if (exchange.finishedOrShed()) {
            return;
        }
        if (failure.isSample()) {
            ticket.upstreamFailed();
        }
        exchange.worker()
                .events()
                .warn(
                        "upstream_failed",
                        "upstream",
                        forward.upstream().name(),
                        "server",
                        Objects.requireNonNullElse(exchange.record().upstreamAddress, "-"),
                        "request_id",
                        inbound.requestId(),
                        "reason",
                        failure.reason(),
                        "cause",
                        describe(cause));
        if (download != null) {
            download.flush();
        }
        exchange.fail(failure.status(), failure.reason());
    }

    /** Only a socket's failure is told in its own words: a parser's may quote the response. */
    private static String describe(@Nullable Throwable cause) {
        if (cause == null) {
            return "-";
        }
        if (cause instanceof HttpClosedException) {
            return "connection closed";
        }
        return cause instanceof IOException ? Causes.plain(cause) : Causes.kind(cause);
    }

    /** The exchange is over, however it went. An upstream request that is still open is cancelled. */
    void stop() {
        borrower.withdraw();
        exchange.record().upstreamNanos = exchange.worker().scheduler().nanos() - startedAt;
        if (tunnel != null) {
            tunnel.close();
        }
        if (download != null) {
            download.settleIfCutShort();
        }
        releaseConnection();
    }

    private void releaseConnection() {
        UpstreamConnection borrowed = connection;
        HttpClientRequest open = request;
        connection = null;
        request = null;
        if (borrowed == null) {
            return;
        }
        if (download != null && download.complete() && !inbound.upgrade() && (body == null || body.delivered())) {
            borrowed.release(download.keepFor());
        } else if (tunnel != null) {
            tunnel.afterUpstreamWritten(() -> borrowed.release(Duration.ZERO));
        } else {
            if (open != null) {
                open.reset(CANCEL);
            }
            borrowed.releaseUnfinished();
        }
    }
}
