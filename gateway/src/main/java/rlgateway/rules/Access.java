package rlgateway.rules;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Who may use a location at all.
 *
 * @param allow null for every address
 */
public record Access(@Nullable Networks<Boolean> allow, boolean needsToken, List<Condition> require) {
    public static final Access OPEN = new Access(null, false, List.of());

    boolean restricts() {
        return allow != null || needsToken || !require.isEmpty();
    }

    public void check(Request request) throws Refusal {
        if (allow != null && !allow.contains(request.client())) {
            throw new Refusal(403, "This address is not allowed here.");
        }
        if (needsToken && request.claims() == null) {
            throw new Refusal(401, "A valid bearer token is needed.");
        }
        if (!Condition.allHold(require, request)) {
            throw new Refusal(403, "This client is not allowed here.");
        }
    }
}
