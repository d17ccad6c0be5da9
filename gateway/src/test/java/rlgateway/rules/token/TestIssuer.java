package rlgateway.rules.token;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.interfaces.ECPublicKey;
import java.security.interfaces.RSAPublicKey;
import java.security.spec.MGF1ParameterSpec;
import java.security.spec.PSSParameterSpec;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Signs tokens with the JDK alone, so that the library under test never checks its own work. */
public final class TestIssuer {
    public static final String ISSUER = "https://id.example.test";
    public static final String AUDIENCE = "api";

    private final String algorithm;
    private final String keyId;
    private final KeyPair pair;

    public TestIssuer(String algorithm, String keyId) {
        this(algorithm, keyId, 2048);
    }

    TestIssuer(String algorithm, String keyId, int rsaBits) {
        this.algorithm = algorithm;
        this.keyId = keyId;
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance(
                    algorithm.startsWith("ES") ? "EC" : algorithm.equals("EdDSA") ? "Ed25519" : "RSA");
            generator.initialize(
                    switch (algorithm) {
                        case "ES256" -> 256;
                        case "ES384" -> 384;
                        case "ES512" -> 521;
                        case "EdDSA" -> 255;
                        default -> rsaBits;
                    });
            this.pair = generator.generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    public static String jwks(TestIssuer... issuers) {
        return keySet(Arrays.stream(issuers).map(TestIssuer::jwk).toArray(JsonObject[]::new));
    }

    static String keySet(JsonObject... keys) {
        return JsonObject.of("keys", JsonArray.of((Object[]) keys)).encode();
    }

    /** Valid for an hour. */
    public static JsonObject claims(String subject) {
        return JsonObject.of(
                "iss",
                ISSUER,
                "aud",
                AUDIENCE,
                "sub",
                subject,
                "exp",
                Instant.now().getEpochSecond() + 3600);
    }

    /** Has no "alg", like the keys of several large providers. */
    JsonObject jwk() {
        JsonObject jwk = JsonObject.of("kid", keyId);
        if (pair.getPublic() instanceof RSAPublicKey key) {
            return jwk.put("kty", "RSA").put("n", encode(key.getModulus())).put("e", encode(key.getPublicExponent()));
        }
        if (pair.getPublic() instanceof ECPublicKey key) {
            return jwk.put("kty", "EC")
                    .put("crv", "P-" + key.getParams().getCurve().getField().getFieldSize())
                    .put("x", encode(key.getW().getAffineX()))
                    .put("y", encode(key.getW().getAffineY()));
        }
        byte[] info = publicKeyBytes();
        return jwk.put("kty", "OKP")
                .put("crv", "Ed25519")
                .put("x", encode(Arrays.copyOfRange(info, info.length - 32, info.length)));
    }

    byte[] publicKeyBytes() {
        return pair.getPublic().getEncoded();
    }

    public String token(JsonObject claims) {
        return token(JsonObject.of("alg", algorithm, "kid", keyId), claims);
    }

    String token(JsonObject header, JsonObject claims) {
        String signed = unsigned(header, claims);
        try {
            Signature signature = signature();
            signature.initSign(pair.getPrivate());
            signature.update(signed.getBytes(UTF_8));
            return signed + "." + encode(signature.sign());
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    public static String hmacToken(byte[] secret, String keyId, JsonObject claims) throws GeneralSecurityException {
        String signed = unsigned(JsonObject.of("alg", "HS256", "kid", keyId), claims);
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(secret, "HmacSHA256"));
        return signed + "." + encode(mac.doFinal(signed.getBytes(UTF_8)));
    }

    static String unsigned(JsonObject header, JsonObject claims) {
        return encode(header.toBuffer().getBytes()) + "."
                + encode(claims.toBuffer().getBytes());
    }

    private Signature signature() throws GeneralSecurityException {
        String hash = "SHA" + algorithm.substring(2);
        if (algorithm.equals("PS256")) {
            Signature pss = Signature.getInstance("RSASSA-PSS");
            pss.setParameter(new PSSParameterSpec("SHA-256", "MGF1", MGF1ParameterSpec.SHA256, 32, 1));
            return pss;
        }
        return Signature.getInstance(
                algorithm.equals("EdDSA")
                        ? "Ed25519"
                        : hash + (algorithm.startsWith("ES") ? "withECDSAinP1363Format" : "withRSA"));
    }

    private static String encode(BigInteger number) {
        return encode(number.toByteArray());
    }

    static String encode(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }
}
