package rlgateway.config;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import rlgateway.rules.Action;
import rlgateway.rules.HeaderSetting;
import rlgateway.rules.Reply;
import rlgateway.rules.Upstream;

/** Reads what a location does with an admitted request. */
final class ActionReader {
    /** Stands in for an action that is wrong. */
    private static final Upstream NOWHERE =
            new Upstream("", List.of(), Duration.ZERO, Duration.ZERO, 0, null, null, null, null);

    private final @Nullable String byDefault;
    private final Inherited<Optional<Upstream>> upstream;
    private final Inherited<Optional<Reply>> respond;
    private final Inherited<Duration> responseTimeout;
    private final Inherited<Duration> streamIdleTimeout;
    private final Inherited<Optional<Long>> maxBodySize;
    private final Inherited<List<HeaderSetting>> requestHeaders;

    ActionReader(Section defaults, Replies replies, Upstreams upstreams) {
        byDefault = defaults.oneOf("upstream", "respond");
        upstream = Inherited.optional(defaults, "upstream", upstreams::use);
        respond = Inherited.optional(defaults, "respond", reply -> replies.reply(reply.section(), "200"));
        responseTimeout = Inherited.value(defaults, "response-timeout", Quantities::duration, "60s");
        streamIdleTimeout = Inherited.value(defaults, "stream-idle-timeout", Quantities::duration, "5min");
        maxBodySize =
                Inherited.value(defaults, "max-body-size", Values.unless("off", Quantities.size(0, 1L << 50)), "off");
        requestHeaders = Inherited.list(defaults, "request-headers", replies::requestHeaders);
    }

    Action read(Section location) {
        String own = location.oneOf("upstream", "respond");
        String action = own != null ? own : byDefault;
        if (action == null) {
            location.at("upstream")
                    .error("is missing; add upstream = \"http://127.0.0.1:3000\" here or in defaults, or add respond");
        }
        boolean stripPrefix = location.get("strip-prefix", Values::flag, "false");
        if (stripPrefix && (location.has("exact") || location.has("regex"))) {
            location.at("strip-prefix").error("needs a prefix to strip; match with path, or remove it");
        }
        Action forward = new Action.Forward(
                upstream.of(location).orElse(NOWHERE),
                stripPrefix,
                responseTimeout.of(location),
                streamIdleTimeout.of(location),
                maxBodySize.of(location).orElse(Long.MAX_VALUE),
                requestHeaders.of(location));
        return "respond".equals(action)
                ? respond.of(location).<Action>map(Action.Respond::new).orElse(forward)
                : forward;
    }
}
