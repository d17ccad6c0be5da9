package rlgateway.rules;

import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * Which other sites' scripts may call a location.
 *
 * @param origins in lower case, such as {@code https://shop.example.test}; or {@code *}
 * @param methods empty for whichever a preflight asks for
 * @param headers empty for whichever a preflight asks for
 * @param expose response headers that scripts may read besides the gateway's own
 */
public record Cors(
        Set<String> origins,
        List<String> methods,
        List<String> headers,
        List<String> expose,
        boolean credentials,
        Duration maxAge) {}
