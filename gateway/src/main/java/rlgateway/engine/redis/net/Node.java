package rlgateway.engine.redis.net;

import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import rlgateway.client.dns.DnsException;
import rlgateway.client.dns.Watch;
import rlgateway.engine.EngineError;
import rlgateway.rules.settings.Address;

/**
 * Keeps one connection to one server. Attempts follow a back-off of their own, whatever the traffic: an exchange waits
 * for an attempt that is under way, and fails at once between attempts.
 */
public final class Node {
    /** A connection that lasted this long was sound, so its successor is opened at once. */
    private static final long SOUND_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long REMINDER_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final Dialer dialer;
    private final Address address;
    private final Dialer.Role role;
    private final Watch<List<InetAddress>> addresses;
    private final Backoff backoff = new Backoff();
    private List<Exchange> waiting = new ArrayList<>();
    private @Nullable Connection connection;
    /** Why there is neither a connection nor an attempt. */
    private @Nullable Fault down;

    /** What the last warning of this outage said, and when. */
    private @Nullable String toldReason;

    private long toldAt;
    private int failures;
    private long retryTimer = -1;
    private boolean closed;

    public Node(Dialer dialer, Address address, Dialer.Role role) {
        this.dialer = dialer;
        this.address = address;
        this.role = role;
        this.addresses = dialer.resolver.watchAddresses(address.host(), found -> {});
        Future.fromCompletionStage(addresses.firstLookup(), dialer.context).onComplete(looked -> connect());
    }

    public Address address() {
        return address;
    }

    public void send(Exchange exchange) {
        if (connection != null) {
            exchange.writeTo(connection);
        } else if (down != null) {
            exchange.failed(down);
        } else if (waiting.size() < Connection.MAX_UNANSWERED) {
            waiting.add(exchange);
        } else {
            exchange.failed(new Fault(EngineError.IO, "too many commands are waiting for a connection"));
        }
    }

    public Future<Response> ask(Request request) {
        var question = new Question(request);
        send(question);
        return question.answer().future();
    }

    /** Gives up the connection and looks the name up again, as when the server has become a replica. */
    public void reconnect(Fault why) {
        if (connection != null) {
            connection.close(why);
        }
    }

    public void close() {
        closed = true;
        addresses.close();
        dialer.context.owner().cancelTimer(retryTimer);
        reconnect(notInUse());
        goDown(notInUse());
    }

    private void connect() {
        if (closed) {
            return;
        }
        down = null;
        List<InetAddress> found = addresses.current();
        if (found == null) {
            DnsException failure = addresses.failure();
            retryLater(new Fault(EngineError.DNS, failure == null ? "no address" : failure.getMessage()));
        } else {
            dialer.open(address, found.get(Math.floorMod(failures, found.size())), role)
                    .onComplete(this::attempted);
        }
    }

    private void attempted(AsyncResult<Connection> attempt) {
        if (attempt.failed()) {
            retryLater(Fault.from(attempt.cause()));
            return;
        }
        Connection opened = attempt.result();
        if (closed) {
            opened.close(notInUse());
            return;
        }
        long openedAt = System.nanoTime();
        connection = opened;
        toldReason = null;
        dialer.events.info("redis_connected", "server", address);
        opened.onClose(why -> lost(why, System.nanoTime() - openedAt >= SOUND_NANOS));
        takeWaiting().forEach(this::send);
    }

    private void lost(Fault why, boolean wasSound) {
        connection = null;
        if (!wasSound || closed) {
            retryLater(why);
            return;
        }
        dialer.events.warn("redis_disconnected", "server", address, "reason", why.getMessage());
        backoff.reset();
        addresses.refreshSoon();
        connect();
    }

    private void retryLater(Fault why) {
        if (closed) {
            return;
        }
        failures++;
        long pause = backoff.nextMillis();
        tell(why.getMessage());
        dialer.events.debug("redis_retry", "server", address, "reason", why.getMessage(), "retry_ms", pause);
        addresses.refreshSoon();
        retryTimer = dialer.context.owner().setTimer(pause, id -> connect());
        goDown(why);
    }

    private void tell(String reason) {
        long now = System.nanoTime();
        if (!reason.equals(toldReason) || now - toldAt >= REMINDER_NANOS) {
            toldReason = reason;
            toldAt = now;
            dialer.events.warn("redis_unavailable", "server", address, "reason", reason);
        }
    }

    private void goDown(Fault why) {
        down = why;
        takeWaiting().forEach(exchange -> exchange.failed(why));
    }

    private static Fault notInUse() {
        return new Fault(EngineError.IO, "the connection is no longer in use");
    }

    private List<Exchange> takeWaiting() {
        List<Exchange> taken = waiting;
        waiting = new ArrayList<>();
        return taken;
    }
}
