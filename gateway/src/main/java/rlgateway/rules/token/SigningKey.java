package rlgateway.rules.token;

import io.vertx.core.json.JsonObject;
import io.vertx.ext.auth.impl.jose.JWK;
import io.vertx.ext.auth.impl.jose.JWS;
import java.math.BigInteger;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One key for one algorithm, so that a token's header can never put a key to another use. Keys with the same ID,
 * algorithm and material are equal.
 *
 * <p>This uses the JOSE classes under Vert.x's {@code JWTAuth}, which itself skips a key that it cannot read, and
 * accepts unsigned tokens once it has none left.
 */
public final class SigningKey {
    private static final int MIN_RSA_BITS = 2048;
    private static final int MIN_SECRET_BYTES = 32;
    private static final Map<String, String> CURVE_ALGORITHMS =
            Map.of("P-256", "ES256", "P-384", "ES384", "P-521", "ES512", "Ed25519", "EdDSA", "Ed448", "EdDSA");

    private final @Nullable String id;
    private final String algorithm;
    private final String material;
    private final JWS verifier;

    private SigningKey(JsonObject jwk, String algorithm, List<String> members) {
        this.id = jwk.getString("kid");
        this.algorithm = algorithm;
        // Without x5c: Vert.x refuses a key whose certificate has expired, though providers go on signing with it.
        JsonObject bare =
                new JsonObject().put("kty", jwk.getString("kty")).put("kid", id).put("alg", algorithm);
        members.forEach(member -> bare.put(member, text(jwk, member)));
        this.material = bare.encode();
        this.verifier = new JWS(new JWK(bare));
    }

    /** The key of a JWK, once for each algorithm that it may serve. */
    static List<SigningKey> of(JsonObject jwk, boolean secretsAllowed) {
        return switch (text(jwk, "kty")) {
            case "RSA" -> {
                if (new BigInteger(1, bytes(jwk, "n")).bitLength() < MIN_RSA_BITS) {
                    throw new BadKeysException("is shorter than " + MIN_RSA_BITS + " bits");
                }
                yield of(jwk, List.of("RS256", "RS384", "RS512", "PS256", "PS384", "PS512"), List.of("n", "e"));
            }
            case "EC" -> of(jwk, curveAlgorithm(jwk), List.of("crv", "x", "y"));
            case "OKP" -> of(jwk, curveAlgorithm(jwk), List.of("crv", "x"));
            case "oct" -> {
                if (!secretsAllowed) {
                    throw new BadKeysException("is a shared secret, which anyone could fetch and sign with");
                }
                if (bytes(jwk, "k").length < MIN_SECRET_BYTES) {
                    throw new BadKeysException("is a secret of fewer than " + MIN_SECRET_BYTES + " bytes");
                }
                yield of(jwk, List.of("HS256", "HS384", "HS512"), List.of("k"));
            }
            default -> throw new BadKeysException("has a \"kty\" other than RSA, EC, OKP and oct");
        };
    }

    private static List<SigningKey> of(JsonObject jwk, List<String> algorithms, List<String> members) {
        String named = jwk.getString("alg");
        if (named != null && !algorithms.contains(named)) {
            throw new BadKeysException("has an \"alg\" other than " + String.join(", ", algorithms));
        }
        return (named == null ? algorithms : List.of(named))
                .stream()
                        .map(algorithm -> new SigningKey(jwk, algorithm, members))
                        .toList();
    }

    private static List<String> curveAlgorithm(JsonObject jwk) {
        String algorithm = CURVE_ALGORITHMS.get(text(jwk, "crv"));
        if (algorithm == null) {
            throw new BadKeysException("has a \"crv\" other than P-256, P-384, P-521, Ed25519 and Ed448");
        }
        return List.of(algorithm);
    }

    private static String text(JsonObject jwk, String member) {
        if (jwk.getValue(member) instanceof String text) {
            return text;
        }
        throw new BadKeysException("has no \"" + member + "\"");
    }

    private static byte[] bytes(JsonObject jwk, String member) {
        return Base64.getUrlDecoder().decode(text(jwk, member));
    }

    boolean mayHaveSigned(Token token) {
        return algorithm.equals(token.algorithm())
                && (id == null || token.keyId() == null || Objects.equals(id, token.keyId()));
    }

    boolean signed(Token token) {
        try {
            return verifier.verify(token.signature(), token.signedPart());
        } catch (RuntimeException malformedSignature) {
            return false;
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SigningKey key && material.equals(key.material);
    }

    @Override
    public int hashCode() {
        return material.hashCode();
    }

    @Override
    public String toString() {
        return algorithm + " key " + id;
    }
}
