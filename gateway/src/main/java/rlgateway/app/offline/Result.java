package rlgateway.app.offline;

import java.util.List;
import org.jspecify.annotations.Nullable;
import rlgateway.admission.Decision;
import rlgateway.rules.Location;
import rlgateway.rules.Outcome;
import rlgateway.rules.Request;

/**
 * How an exchange ended.
 *
 * @param request null if it could not be read
 * @param decision null if the request never came to admission
 * @param status what the client got, or {@link Answer#UNKNOWN}
 */
public record Result(
        @Nullable Request request,
        @Nullable Decision decision,
        Outcome outcome,
        int status,
        List<String> shadowDeniedBy,
        long waitedMillis) {
    public enum Fate {
        /** Went on to the upstream, or to the location's own answer. */
        ALLOW,
        /** Stopped by a limit, a guard or the failure policy. */
        DENY,
        /** Answered with an error before admission. */
        REFUSE
    }

    public Fate fate() {
        if (outcome == Outcome.REFUSED) {
            return Fate.REFUSE;
        }
        return decision == null || decision.proceeds() ? Fate.ALLOW : Fate.DENY;
    }

    public List<String> deniedBy() {
        return decision == null ? List.of() : decision.deniedBy();
    }

    public @Nullable Location location() {
        return request == null ? null : request.location();
    }
}
