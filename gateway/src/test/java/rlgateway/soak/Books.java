package rlgateway.soak;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Every request of a run, and every broken promise. At the end it holds them against the access log. */
final class Books {
    private static final Set<String> PROCEEDING = Set.of("allowed", "fail-open", "fail-local", "unprotected");

    private static final int MOST_FAILED_CONNECTIONS = 32;

    private final Consumer<String> say;
    private final AtomicLong failedConnections = new AtomicLong();
    private final Map<String, Trip> trips = new ConcurrentHashMap<>();
    private final AtomicLong serial = new AtomicLong();
    private final Map<String, Fault> faults = new ConcurrentSkipListMap<>();

    private record Fault(long times, String first) {}

    /** @param say is told at once of each new kind of fault */
    Books(Consumer<String> say) {
        this.say = say;
    }

    /** A machine that is short of CPU can stretch a TLS handshake past the gateway's header-timeout. */
    boolean notConnected() {
        return check(failedConnections.incrementAndGet() <= MOST_FAILED_CONNECTIONS, "clients could not connect", "-");
    }

    Trip begin(String kind, String method, String path) {
        Trip trip = new Trip(kind + "-" + serial.incrementAndGet(), method, path);
        trips.put(trip.id, trip);
        return trip;
    }

    void arrived(String id) {
        Trip trip = trips.get(String.valueOf(id));
        if (check(trip != null, "an upstream got a request that nobody sent", id)) {
            trip.arrivals.incrementAndGet();
        }
    }

    void answered(Trip trip, int status, UnaryOperator<String> headers) {
        String echo = headers.apply(Upstream.ECHO);
        trip.status = status;
        trip.fromUpstream = echo != null;
        check(
                trip.id.equals(headers.apply("X-Request-Id")) && (echo == null || echo.equals(trip.id)),
                "a response reached the wrong client",
                trip);
        check(echo != null || Set.of(429, 502, 503, 504).contains(status), "an unexpected status " + status, trip);
    }

    void received(Trip trip, byte[] body, int length, boolean whole) {
        trip.ending = whole ? Trip.Ending.WHOLE : Trip.Ending.CUT;
        if (trip.fromUpstream) {
            check(Trip.startsBodyOf(trip.id, body), "a response had another's bytes", trip);
            check(!whole || body.length == length, "a cut response passed for whole", trip);
        }
    }

    boolean check(boolean holds, String fault, Object example) {
        if (!holds) {
            if (!faults.containsKey(fault)) {
                say.accept("seen: " + fault + ": " + example);
            }
            faults.merge(
                    fault,
                    new Fault(1, String.valueOf(example)),
                    (old, added) -> new Fault(old.times() + 1, old.first()));
        }
        return holds;
    }

    List<String> faults() {
        return faults.entrySet().stream()
                .map(fault -> "%s, %d times; first: %s"
                        .formatted(
                                fault.getKey(),
                                fault.getValue().times(),
                                fault.getValue().first()))
                .toList();
    }

    int requests() {
        return trips.size();
    }

    /** How many requests for this path reached an upstream. */
    long forwarded(String path) {
        return trips.values().stream()
                .filter(trip -> trip.path.startsWith(path) && trip.arrivals.get() > 0)
                .count();
    }

    /** @param counted the gateway's own count of requests */
    String reconcile(Path log, long counted) throws IOException {
        Set<String> logged = new HashSet<>();
        Map<String, Long> outcomes = new TreeMap<>();
        Map<Integer, Long> statuses = new TreeMap<>();
        try (Stream<String> lines = Files.lines(log)) {
            lines.map(JsonObject::new).forEach(line -> {
                String id = line.getString("request_id");
                check(logged.add(id), "a request has two log lines", line);
                if (check(trips.containsKey(id), "a log line is about a request that nobody sent", line)) {
                    compare(trips.get(id), line);
                }
                outcomes.merge(line.getString("outcome"), 1L, Long::sum);
                statuses.merge(line.getInteger("status"), 1L, Long::sum);
            });
        }
        for (Trip trip : trips.values()) {
            boolean overtaken = trip.ending == Trip.Ending.RESET && trip.arrivals.get() == 0;
            check(logged.contains(trip.id) || overtaken, "a request has no log line", trip);
        }
        check(counted == logged.size(), "the metrics disagree with the log", counted + " against " + logged.size());
        return "%d requests, %d log lines, %d reset before the gateway read them, %d at the upstreams; %d connections failed%n  %s%n  %s"
                .formatted(
                        requests(),
                        logged.size(),
                        requests() - logged.size(),
                        forwarded("/"),
                        failedConnections.get(),
                        outcomes,
                        statuses);
    }

    private void compare(Trip trip, JsonObject line) {
        int status = line.getInteger("status");
        int arrivals = trip.arrivals.get();
        List<Object> both = List.of(trip, line);
        check(trip.status == 0 || trip.status == status, "the log's status is not the client's", both);
        check(arrivals <= (trip.method.equals("GET") ? 2 : 1), "a request was forwarded too often", both);
        check(
                arrivals == 0 || (PROCEEDING.contains(line.getString("outcome")) && status != 429),
                "a request was forwarded without leave",
                both);
        check(arrivals > 0 || status >= 429, "a success was logged that no upstream gave", both);
        check(trip.ending != Trip.Ending.CUT || arrivals > 0, "a request got no answer", both);
    }
}
