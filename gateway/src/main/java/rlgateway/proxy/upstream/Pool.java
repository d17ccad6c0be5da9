package rlgateway.proxy.upstream;

import io.vertx.core.Context;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rlgateway.engine.Scheduler;
import rlgateway.proxy.loop.Alarm;
import rlgateway.rules.Upstream;

/** One worker's connections to one upstream. The most recently used goes first, so that spare ones time out. */
public final class Pool {
    /** With more waiting than this, a quick 503 serves a client better than a place in the queue. */
    private static final int MAX_WAITING = 4096;

    /** Bounds how long a request can spend on servers that do not answer. */
    private static final int MAX_SERVERS_TRIED = 8;

    private final Servers servers;
    private final Upstream upstream;
    private final Connector connector;
    private final Context context;
    private final Scheduler scheduler;
    private final Map<Endpoint, Lane> http1Lanes = new HashMap<>();
    private final Map<Endpoint, Lane> http2Lanes = new HashMap<>();
    private final ArrayDeque<Waiter> waiting = new ArrayDeque<>();
    private final Alarm waitAlarm;
    private int open;
    private int turn;
    private boolean retired;
    private boolean serving;

    /** The connections to one endpoint in one protocol. */
    static final class Lane {
        final Endpoint endpoint;
        final boolean multiplexed;
        final ArrayDeque<UpstreamConnection> withRoom = new ArrayDeque<>();
        int open;

        /** Those who will share the HTTP/2 connection that is being opened. */
        @Nullable
        List<Waiter> sharing;

        Lane(Endpoint endpoint, boolean multiplexed) {
            this.endpoint = endpoint;
            this.multiplexed = multiplexed;
        }
    }

    private record Waiter(Withdrawable borrower, List<Endpoint> tried, long since) {}

    public Pool(Servers servers, Connector connector, Context context, Scheduler scheduler) {
        this.servers = servers;
        this.upstream = servers.upstream();
        this.connector = connector;
        this.context = context;
        this.scheduler = scheduler;
        this.waitAlarm = new Alarm(scheduler);
        connector.prepare(upstream);
    }

    public Servers servers() {
        return servers;
    }

    public void borrow(Withdrawable borrower) {
        borrow(borrower, List.of());
    }

    private void borrow(Withdrawable borrower, List<Endpoint> tried) {
        if (waiting.isEmpty() && serve(borrower, tried)) {
            return;
        }
        if (waiting.size() >= MAX_WAITING) {
            borrower.notConnected(UpstreamFailure.QUEUE_FULL, null);
            return;
        }
        waiting.add(new Waiter(borrower, tried, scheduler.nanos()));
        if (waiting.size() == 1) {
            waitAlarm.set(upstream.connectTimeout(), this::expireWaiters);
        }
    }

    /** False if the borrower has to wait, because the pool is at its size and every connection is busy. */
    private boolean serve(Withdrawable borrower, List<Endpoint> tried) {
        Endpoint endpoint = servers.choose(tried, turn++);
        if (endpoint == null) {
            borrower.notConnected(tried.isEmpty() ? UpstreamFailure.NO_ADDRESS : UpstreamFailure.REFUSED, null);
            return true;
        }
        Lane lane = lane(endpoint, borrower.need());
        UpstreamConnection kept = borrower.wantsNewConnection() && !lane.multiplexed ? null : withRoom(lane);
        if (kept == null && lane.sharing == null && open >= upstream.maxConnections()) {
            // The close frees a place, which brings us back to the queue.
            closeAnIdleConnection();
            return false;
        }
        endpoint.inFlight.incrementAndGet();
        if (kept != null) {
            lend(kept, borrower);
        } else if (lane.sharing != null) {
            lane.sharing.add(new Waiter(borrower, tried, 0));
        } else {
            connect(lane, new Waiter(borrower, tried, 0));
        }
        return true;
    }

    private Lane lane(Endpoint endpoint, Borrower.Need need) {
        boolean multiplexed = switch (endpoint.server().protocol()) {
            case HTTP -> false;
            case HTTPS -> need == Borrower.Need.HTTP_2;
            case H2C -> need != Borrower.Need.HTTP_1;
        };
        Map<Endpoint, Lane> lanes = multiplexed ? http2Lanes : http1Lanes;
        Lane lane = lanes.get(endpoint);
        if (lane == null) {
            // Forget the lanes of addresses that have gone, as new ones come.
            lanes.values().removeIf(old -> old.open == 0);
            lane = new Lane(endpoint, multiplexed);
            lanes.put(endpoint, lane);
        }
        return lane;
    }

    private static @Nullable UpstreamConnection withRoom(Lane lane) {
        UpstreamConnection top;
        while ((top = lane.withRoom.peekLast()) != null && !top.hasRoom()) {
            lane.withRoom.removeLast().offered = false;
        }
        return top;
    }

    private static void lend(UpstreamConnection connection, Borrower borrower) {
        connection.borrow();
        withRoom(connection.lane());
        borrower.connected(connection);
    }

    private void connect(Lane lane, Waiter first) {
        List<Waiter> waiters = new ArrayList<>(List.of(first));
        lane.sharing = lane.multiplexed ? waiters : null;
        open++;
        lane.open++;
        connector.connect(upstream, lane.endpoint, lane.multiplexed).onComplete(result -> {
            lane.sharing = null;
            if (result.succeeded()) {
                opened(new UpstreamConnection(this, lane, result.result(), context, scheduler), waiters);
            } else {
                notOpened(lane, result.cause(), waiters);
            }
            serveWaiters();
        });
    }

    private void opened(UpstreamConnection connection, List<Waiter> waiters) {
        servers.connected(connection.endpoint());
        boolean lent = false;
        for (Waiter waiter : waiters) {
            // The first takes it whatever its state: a server that closes every connection must not cause a loop.
            if (!waiter.borrower.gone() && (!lent || connection.hasRoom())) {
                lent = true;
                lend(connection, waiter.borrower);
            } else {
                connection.endpoint().inFlight.decrementAndGet();
                if (!waiter.borrower.gone()) {
                    borrow(waiter.borrower, waiter.tried);
                }
            }
        }
        if (connection.hasRoom()) {
            connection.offer(null);
        }
    }

    private void notOpened(Lane lane, Throwable cause, List<Waiter> waiters) {
        open--;
        lane.open--;
        servers.connectFailed(lane.endpoint, cause);
        for (Waiter waiter : waiters) {
            lane.endpoint.inFlight.decrementAndGet();
            if (waiter.borrower.gone()) {
                continue;
            }
            List<Endpoint> tried = Stream.concat(waiter.tried.stream(), Stream.of(lane.endpoint))
                    .toList();
            if (tried.size() < Math.min(servers.endpoints().size(), MAX_SERVERS_TRIED)) {
                borrow(waiter.borrower, tried);
            } else {
                waiter.borrower.notConnected(
                        cause instanceof TimeoutException ? UpstreamFailure.CONNECT_TIMEOUT : UpstreamFailure.REFUSED,
                        lane.endpoint);
            }
        }
    }

    void available(UpstreamConnection connection) {
        if (!connection.offered) {
            connection.offered = true;
            connection.lane().withRoom.addLast(connection);
        }
        serveWaiters();
    }

    void closed(UpstreamConnection connection) {
        open--;
        connection.lane().open--;
        connection.lane().withRoom.remove(connection);
        serveWaiters();
    }

    private void serveWaiters() {
        if (serving) {
            return;
        }
        serving = true;
        try {
            Waiter next;
            while ((next = waiting.poll()) != null) {
                if (!next.borrower.gone() && !serve(next.borrower, next.tried)) {
                    waiting.addFirst(next);
                    break;
                }
            }
        } finally {
            serving = false;
        }
    }

    private void expireWaiters() {
        Waiter oldest;
        while ((oldest = waiting.peek()) != null) {
            Duration left = upstream.connectTimeout().minusNanos(scheduler.nanos() - oldest.since);
            if (!left.isNegative()) {
                waitAlarm.set(left, this::expireWaiters);
                return;
            }
            waiting.remove();
            if (!oldest.borrower.gone()) {
                oldest.borrower.notConnected(UpstreamFailure.QUEUE_TIMEOUT, null);
            }
        }
    }

    private void closeAnIdleConnection() {
        offered()
                .filter(connection -> connection.idle() && connection.hasRoom())
                .findFirst()
                .ifPresent(UpstreamConnection::retire);
    }

    private Stream<UpstreamConnection> offered() {
        return Stream.concat(http1Lanes.values().stream(), http2Lanes.values().stream())
                .flatMap(lane -> lane.withRoom.stream());
    }

    /** Keeps no more connections. Requests that started under an earlier configuration can still borrow. */
    public void retire() {
        retired = true;
        offered().toList().forEach(UpstreamConnection::retire);
    }

    boolean retired() {
        return retired;
    }

    Duration idleTimeout() {
        return upstream.idleTimeout();
    }
}
