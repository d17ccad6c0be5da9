package rlgateway.admission;

import java.util.List;
import org.jspecify.annotations.Nullable;
import rlgateway.engine.EngineError;
import rlgateway.engine.Standing;
import rlgateway.rules.Outcome;

/**
 * What admission made of a request.
 *
 * @param proceeds the request may start; false for a denial (also one under {@code fail = local}) and a fail-close
 * @param verdict {@code allow} or {@code deny}, only for a valid decision of the configured engine
 * @param deniedBy the denying rules; empty for a fail-close
 * @param retryMillis when a request that does not proceed is worth trying again; 0 if that cannot be known
 * @param rates the standing of each enforced {@link Claim.Tokens} that is known, for the RateLimit fields
 */
public record Decision(
        boolean proceeds,
        Outcome outcome,
        @Nullable String verdict,
        List<String> deniedBy,
        long retryMillis,
        List<Standing> rates,
        @Nullable EngineError engineError,
        @Nullable String serverId) {

    /** Whole seconds, rounded up, or a client that obeys Retry-After would be refused again. */
    public long retryAfterSeconds() {
        return Math.max(1, (retryMillis + 999) / 1000);
    }
}
