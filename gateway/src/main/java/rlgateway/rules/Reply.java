package rlgateway.rules;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An answer that the operator wrote: {@code respond} or {@code deny}.
 *
 * @param body null for the gateway's own: none in {@code respond}, the problem document in {@code deny}
 */
public record Reply(
        int status, List<HeaderSetting> headers, @Nullable Template body) {}
