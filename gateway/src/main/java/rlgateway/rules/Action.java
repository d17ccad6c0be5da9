package rlgateway.rules;

import java.time.Duration;
import java.util.List;

/** What a location does with an admitted request. */
public sealed interface Action {
    /** @param maxBodySize in bytes; {@code Long.MAX_VALUE} for no limit */
    record Forward(
            Upstream upstream,
            boolean stripPrefix,
            Duration responseTimeout,
            Duration streamIdleTimeout,
            long maxBodySize,
            List<HeaderSetting> requestHeaders)
            implements Action {}

    record Respond(Reply reply) implements Action {}
}
