package rlgateway.engine;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** An engine's answer. The standings follow the order of the claims. */
public sealed interface Verdict {
    /** @param serverId the server that decided, if the engine has such a thing */
    record Allowed(
            Permit permit,
            List<Standing> standings,
            @Nullable String serverId) implements Verdict {}

    record Denied(List<Standing> standings, @Nullable String serverId) implements Verdict {}

    /** Neither allow nor deny; tokens may have been spent. */
    record Undecided(EngineError cause) implements Verdict {}
}
