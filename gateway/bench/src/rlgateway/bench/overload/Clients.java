package rlgateway.bench.overload;

import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClientAgent;
import io.vertx.core.http.HttpClientConnection;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpConnectOptions;
import io.vertx.core.http.HttpMethod;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Requests that arrive at random, however the earlier ones fare, and are given up after 2 s. One thread uses it. */
final class Clients {
    static final int PER_SECOND = 1200;
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final int ONE_FAST_IN = 20;

    /** A connection for every request that piled up in a stall would cost more CPU than there is, for good. */
    private static final int MOST_CONNECTING = 8;

    private final Random random = new Random(1);
    private final Vertx vertx;
    private final HttpClientAgent client;
    private final HttpConnectOptions gateway;
    private final Supplier<Tally> tally;

    /** The library's pool looks through all its connections for each request, and there may be thousands. */
    private final Deque<HttpClientConnection> idle = new ArrayDeque<>();

    private final Deque<Arrival> unsent = new ArrayDeque<>();
    private long nextArrival = System.nanoTime();
    private int connecting;

    private record Arrival(String path, boolean fast, long due) {
        long patienceLeftNanos() {
            return due + PATIENCE_NANOS - System.nanoTime();
        }
    }

    Clients(Vertx vertx, int port, Supplier<Tally> tally) {
        this.vertx = vertx;
        this.tally = tally;
        client = vertx.createHttpClient();
        gateway = new HttpConnectOptions().setHost("127.0.0.1").setPort(port);
    }

    /** Sends the requests whose time has come. Each is timed from then, so a stall here hides no latency. */
    void sendDue(String location) {
        for (long now = System.nanoTime(); nextArrival - now <= 0; ) {
            boolean fast = random.nextInt(ONE_FAST_IN) == 0;
            unsent.add(new Arrival(location + (fast ? "/fast" : "/work"), fast, nextArrival));
            nextArrival += (long) (random.nextExponential() * 1e9 / PER_SECOND);
        }
        // Sent with little patience left, each would cost a connection, and the backlog would never clear.
        while (!unsent.isEmpty() && unsent.element().patienceLeftNanos() <= PATIENCE_NANOS * 3 / 4) {
            unsent.remove();
            tally.get().errors++;
        }
        sendUnsent();
        while (connecting < Math.min(MOST_CONNECTING, unsent.size())) {
            connect();
        }
    }

    private void sendUnsent() {
        while (!unsent.isEmpty() && !idle.isEmpty()) {
            send(unsent.remove(), idle.pop());
        }
    }

    private void connect() {
        connecting++;
        client.connect(gateway).onComplete(ended -> connecting--).onSuccess(connection -> {
            connection.closeHandler(closed -> idle.remove(connection));
            // The request's future reports a failure.
            connection.exceptionHandler(failure -> {});
            idle.push(connection);
            sendUnsent();
        });
    }

    private void send(Arrival arrival, HttpClientConnection connection) {
        long patienceMillis = Math.max(1, TimeUnit.NANOSECONDS.toMillis(arrival.patienceLeftNanos()) + 1);
        long givingUp = vertx.setTimer(patienceMillis, timer -> connection.close());
        connection
                .request(HttpMethod.GET, arrival.path())
                .compose(HttpClientRequest::send)
                .compose(response -> response.end().map(response.statusCode()))
                .onComplete(status -> {
                    if (!vertx.cancelTimer(givingUp)) {
                        tally.get().gaveUp++;
                        return;
                    }
                    tally.get()
                            .answered(status.otherwise(0).result(), arrival.fast(), System.nanoTime() - arrival.due());
                    if (status.succeeded()) {
                        idle.push(connection);
                        sendUnsent();
                    }
                });
    }
}
