package rlgateway.rules;

import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A rate limit, a concurrency limit or both, for each key.
 *
 * @param rate empty for requests whose rate is not limited
 * @param cost empty for requests that the rate skips
 * @param inFlight empty for requests whose concurrency is not limited
 * @param maxWait how long a request may be held for its tokens; zero for not at all
 */
public record Bucket(
        String name,
        Template key,
        Table<Optional<Rate>> rate,
        Table<Optional<Long>> cost,
        Table<Optional<InFlight>> inFlight,
        WhenMissing whenMissing,
        Scope scope,
        boolean shadow,
        @Nullable Template wireName,
        @Nullable Settlement settlement,
        Duration maxWait) {

    /** What happens to a request for which all the key's variables are empty. */
    public enum WhenMissing {
        ADDRESS,
        SKIP,
        DENY
    }

    public sealed interface InFlight {
        record Fixed(int slots) implements InFlight {}

        record Adaptive() implements InFlight {}
    }

    /**
     * How the response corrects the reserved cost. The statuses are applied first.
     *
     * @param countStatus if not empty, any other status is refunded
     * @param header the response header that holds the real cost
     * @param jsonPointer where the response body holds the real cost
     */
    public record Settlement(
            Set<Integer> countStatus,
            Set<Integer> refundStatus,
            @Nullable String header,
            @Nullable String jsonPointer) {
        public boolean refunds(int status) {
            return refundStatus.contains(status) || (!countStatus.isEmpty() && !countStatus.contains(status));
        }
    }

    public Bucket inShadow() {
        return new Bucket(name, key, rate, cost, inFlight, whenMissing, scope, true, wireName, settlement, maxWait);
    }
}
