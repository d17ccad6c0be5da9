package rlgateway.rules;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a location's responses look, forwarded or not. */
public record Presentation(
        RateLimitHeaders rateLimitHeaders,
        Reply deny,
        List<HeaderSetting> responseHeaders,
        @Nullable Cors cors) {
    public enum RateLimitHeaders {
        DRAFT_12,
        DRAFT_10,
        LEGACY,
        OFF
    }
}
