package rlgateway.rules.settings;

import java.net.URI;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How bearer tokens are verified. Exactly one of {@code jwks} and {@code jwksUrl} is set.
 *
 * @param jwks the contents of {@code jwks-file}
 * @param audiences a token must name one of them
 */
public record JwtSettings(@Nullable Secret jwks, @Nullable URI jwksUrl, String issuer, List<String> audiences) {}
