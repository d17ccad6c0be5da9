package rlgateway.app.admin;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import rlgateway.engine.Claim;
import rlgateway.engine.Counter;
import rlgateway.engine.EngineError;
import rlgateway.engine.Verdict;
import rlgateway.rules.Key;
import rlgateway.rules.Rate;

/** Asks the engine from every worker, past the breaker, which opens their sockets and shows that each gets verdicts. */
final class Warmer {
    /** No configured bucket has a colon in its name. A denial would be as good an answer as an allow. */
    private static final List<Claim> ONE_TOKEN = List.of(new Claim.Tokens(
            new Counter("rl-gateway:warm", new Key(List.of("all"), false), false, null), new Rate(10_000, 1000), 1));

    /** The path needs no token, so it must not let anyone load the engine. */
    private static final long REUSE_NANOS = 1_000_000_000;

    private static final long MAX_WAIT_SECONDS = 10;

    private final Administered gateway;
    private final Map<Integer, Long> lastVerdicts = new ConcurrentHashMap<>();
    private @Nullable Future<JsonObject> latest;
    private long askedNanos;

    Warmer(Administered gateway) {
        this.gateway = gateway;
    }

    /** For the admin port's thread. */
    Future<JsonObject> warm() {
        if (latest == null || (latest.isComplete() && System.nanoTime() - askedNanos >= REUSE_NANOS)) {
            askedNanos = System.nanoTime();
            latest = Future.all(IntStream.range(0, gateway.configuration().workers())
                            .mapToObj(this::ask)
                            .toList())
                    .map(all -> {
                        List<JsonObject> workers = all.list();
                        boolean warm = workers.stream().allMatch(worker -> worker.getValue("verdict") != null);
                        return JsonObject.of("ok", warm, "workers", workers);
                    });
        }
        return latest;
    }

    long lastVerdictEpochMillis(int worker) {
        return lastVerdicts.getOrDefault(worker, 0L);
    }

    private Future<JsonObject> ask(int worker) {
        long start = System.nanoTime();
        Promise<JsonObject> answer = Promise.promise();
        gateway.onWorker(
                worker,
                admission -> admission.probe(ONE_TOKEN, verdict -> {
                    double millis = TimeUnit.NANOSECONDS.toMicros(System.nanoTime() - start) / 1e3;
                    answer.complete(describe(worker, verdict).put("admission_ms", millis));
                }));
        // A worker that is stuck must not keep the others' answers back.
        return answer.future()
                .timeout(MAX_WAIT_SECONDS, TimeUnit.SECONDS)
                .otherwise(late -> describe(worker, new Verdict.Undecided(EngineError.TIMEOUT)));
    }

    private JsonObject describe(int worker, Verdict verdict) {
        JsonObject json = JsonObject.of("worker", worker, "verdict", null, "engine_error", null, "server_id", null);
        if (verdict instanceof Verdict.Undecided undecided) {
            return json.put("engine_error", undecided.cause().label());
        }
        lastVerdicts.put(worker, System.currentTimeMillis());
        if (verdict instanceof Verdict.Allowed allowed) {
            allowed.permit().release();
            return json.put("verdict", "allow").put("server_id", allowed.serverId());
        }
        return json.put("verdict", "deny").put("server_id", ((Verdict.Denied) verdict).serverId());
    }
}
