package rlgateway.rules.token;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.DecodeException;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.math.BigDecimal;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import rlgateway.rules.settings.JwtSettings;

/** A well-formed JWT whose signature has not been checked. Keys and addresses in its header are never read. */
public final class Token {
    /** Bounds the parsing that an event loop does for a stranger. Tokens with hundreds of groups reach 10 KiB. */
    private static final int MAX_LENGTH = 16 * 1024;
    /** An issuer whose clock runs ahead would otherwise have every fresh token refused. */
    private static final long NOT_BEFORE_LEEWAY_MILLIS = 5_000;

    private final String text;
    private final JsonObject header;
    private final JsonObject payload;
    private final byte[] signature;

    private Token(String text, JsonObject header, JsonObject payload, byte[] signature) {
        this.text = text;
        this.header = header;
        this.payload = payload;
        this.signature = signature;
    }

    /** Null for anything but a signed JWT in compact form. */
    public static @Nullable Token parse(String text) {
        if (text.length() > MAX_LENGTH) {
            return null;
        }
        String[] parts = text.split("\\.", 4);
        if (parts.length != 3 || parts[2].isEmpty()) {
            return null;
        }
        try {
            return new Token(
                    text, json(parts[0]), json(parts[1]), Base64.getUrlDecoder().decode(parts[2]));
        } catch (IllegalArgumentException | DecodeException malformed) {
            return null;
        }
    }

    /**
     * Verifies a token from start to end on the calling thread, for commands that run offline.
     *
     * @return its claims, or null if it is invalid
     */
    public static @Nullable Map<String, String> verify(String text, JwtSettings settings, KeySet keys, long nowMillis) {
        Token token = parse(text);
        return token != null && token.fault(settings, nowMillis) == null && keys.signerOf(token) != null
                ? token.claims()
                : null;
    }

    private static JsonObject json(String part) {
        return new JsonObject(Buffer.buffer(Base64.getUrlDecoder().decode(part)));
    }

    /** Why the token is invalid whoever signed it, or null if only the signature is left to check. */
    public @Nullable String fault(JwtSettings settings, long nowMillis) {
        if (algorithm().isEmpty() || algorithm().equalsIgnoreCase("none")) {
            return "unsigned";
        }
        if (header.containsKey("crit")) {
            return "needs an unknown extension";
        }
        if (!settings.issuer().equals(payload.getValue("iss"))) {
            return "wrong issuer";
        }
        Object audience = payload.getValue("aud");
        JsonArray audiences = audience instanceof JsonArray list ? list : new JsonArray().add(audience);
        if (settings.audiences().stream().noneMatch(audiences::contains)) {
            return "wrong audience";
        }
        if (nowMillis >= expiresAtMillis()) {
            return payload.getValue("exp") instanceof Number ? "expired" : "no expiry";
        }
        if (payload.containsKey("nbf") && nowMillis + NOT_BEFORE_LEEWAY_MILLIS < millis("nbf", Long.MAX_VALUE)) {
            return "not yet valid";
        }
        return null;
    }

    public long expiresAtMillis() {
        return millis("exp", Long.MIN_VALUE);
    }

    private long millis(String claim, long otherwise) {
        return payload.getValue(claim) instanceof Number seconds ? (long) (seconds.doubleValue() * 1000) : otherwise;
    }

    /** The claims as text: nested ones by dotted name, lists joined by commas. */
    public Map<String, String> claims() {
        Map<String, String> claims = new HashMap<>();
        flatten("", payload, claims);
        return Map.copyOf(claims);
    }

    private static void flatten(String prefix, JsonObject object, Map<String, String> claims) {
        // Nested claims go first, so that a claim which is really named "a.b" is never replaced by "b" within "a".
        for (Map.Entry<String, Object> claim : object) {
            if (claim.getValue() instanceof JsonObject nested) {
                flatten(prefix + claim.getKey() + ".", nested, claims);
            }
        }
        for (Map.Entry<String, Object> claim : object) {
            if (claim.getValue() != null && !(claim.getValue() instanceof JsonObject)) {
                claims.put(prefix + claim.getKey(), asText(claim.getValue()));
            }
        }
    }

    private static String asText(Object value) {
        if (value instanceof JsonArray list) {
            return list.stream().filter(Objects::nonNull).map(Token::asText).collect(Collectors.joining(","));
        }
        if (value instanceof Double number && Double.isFinite(number)) {
            return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
        }
        return value.toString();
    }

    String algorithm() {
        return header.getValue("alg") instanceof String algorithm ? algorithm : "";
    }

    @Nullable
    String keyId() {
        return header.getString("kid");
    }

    byte[] signedPart() {
        return text.substring(0, text.lastIndexOf('.')).getBytes(US_ASCII);
    }

    byte[] signature() {
        return signature;
    }
}
