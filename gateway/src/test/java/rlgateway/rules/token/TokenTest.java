package rlgateway.rules.token;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static rlgateway.rules.token.TestIssuer.claims;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import rlgateway.rules.settings.JwtSettings;

class TokenTest {
    private static final JwtSettings SETTINGS =
            new JwtSettings(null, null, TestIssuer.ISSUER, List.of("other", TestIssuer.AUDIENCE));
    private static final TestIssuer RSA = new TestIssuer("RS256", "one");
    private static final KeySet KEYS = KeySet.ofFile(TestIssuer.jwks(RSA));

    private static Map<String, String> verify(String token, KeySet keys) {
        return Token.verify(token, SETTINGS, keys, System.currentTimeMillis());
    }

    private static Map<String, String> verify(JsonObject claims) {
        return verify(RSA.token(claims), KEYS);
    }

    @ParameterizedTest
    @ValueSource(strings = {"RS256", "RS512", "PS256", "ES256", "ES384", "ES512", "EdDSA"})
    void onlyTheSignedClaimsVerify(String algorithm) {
        var issuer = new TestIssuer(algorithm, "k");
        KeySet keys = KeySet.ofFile(TestIssuer.jwks(RSA, issuer));
        String ann = issuer.token(claims("ann"));
        String bob = issuer.token(claims("bob"));
        String signedPart = bob.substring(0, bob.lastIndexOf('.') + 1);

        assertThat(verify(signedPart + ann.substring(ann.lastIndexOf('.') + 1), keys))
                .isNull();
        for (int length : new int[] {1, 64, 96, 132, 256}) {
            assertThat(verify(signedPart + TestIssuer.encode(new byte[length]), keys))
                    .isNull();
        }
        assertThat(verify(ann, keys)).containsEntry("sub", "ann");
    }

    @Test
    void keysServeSeveralThreadsAtOnce() {
        String token = RSA.token(claims("ann"));
        assertThat(IntStream.range(0, 500).parallel().mapToObj(i -> verify(token, KEYS)))
                .doesNotContainNull();
    }

    @Test
    void issuerAudienceAndTimesAreChecked() {
        long now = Instant.now().getEpochSecond();
        assertThat(verify(claims("a").put("aud", JsonArray.of("x", "api")))).isNotNull();
        assertThat(verify(claims("a").put("nbf", now + 2))).isNotNull();
        assertThat(verify(claims("a").put("aud", "api2"))).isNull();
        assertThat(verify(claims("a").put("iss", TestIssuer.ISSUER + "/"))).isNull();
        assertThat(verify(claims("a").put("exp", now - 1))).isNull();
        assertThat(verify(claims("a").put("exp", "never"))).isNull();
        assertThat(verify(claims("a").put("nbf", now + 600))).isNull();
        assertThat(verify(claims("a").put("nbf", "soon"))).isNull();
        for (String required : List.of("iss", "aud", "exp")) {
            JsonObject claims = claims("a");
            claims.remove(required);
            assertThat(verify(claims)).as(required).isNull();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "None", "", "RS256"})
    void anUnsignedTokenIsInvalidEvenWithoutKeys(String algorithm) {
        String unsigned = TestIssuer.unsigned(JsonObject.of("alg", algorithm), claims("a"));
        for (String ending : List.of("", ".", ".AAAA")) {
            assertThat(verify(unsigned + ending, KEYS)).isNull();
            assertThat(verify(unsigned + ending, KeySet.EMPTY)).isNull();
        }
    }

    @Test
    void theHeaderChoosesNeitherKeyNorItsUse() throws Exception {
        var stranger = new TestIssuer("ES256", "one");
        KeySet pssOnly = KeySet.ofFile(RSA.jwk().put("alg", "PS256").encode());
        JsonObject critical = JsonObject.of("alg", "RS256", "crit", JsonArray.of("b64"));

        assertThat(verify(TestIssuer.hmacToken(RSA.publicKeyBytes(), "one", claims("a")), KEYS))
                .isNull();
        assertThat(verify(stranger.token(JsonObject.of("alg", "ES256", "jwk", stranger.jwk()), claims("a")), KEYS))
                .isNull();
        assertThat(verify(RSA.token(claims("a")), pssOnly)).isNull();
        assertThat(verify(RSA.token(critical, claims("a")), KEYS)).isNull();
        assertThat(verify(RSA.token(JsonObject.of("alg", "RS256"), claims("a")), KEYS))
                .isNotNull();
    }

    @Test
    void aSharedSecretServesFromAFileOnly() throws Exception {
        byte[] secret = "thirty-two bytes of test secret!".getBytes(StandardCharsets.UTF_8);
        String jwks = TestIssuer.keySet(JsonObject.of("kty", "oct", "k", TestIssuer.encode(secret)));
        String token = TestIssuer.hmacToken(secret, "any", claims("a"));
        assertThat(verify(token, KeySet.ofFile(jwks))).isNotNull();
        assertThat(verify(token, KeySet.ofPublished(jwks))).isNull();
    }

    @Test
    void claimsBecomeText() {
        JsonObject claims = claims("zoë")
                .put("org.id", "outer")
                .put("org", JsonObject.of("id", "inner", "plan", JsonObject.of("name", "pro")))
                .put("roles", JsonArray.of("a", "b", 3))
                .put("seats", 1e7)
                .put("admin", true)
                .putNull("gone");
        assertThat(verify(claims))
                .containsAllEntriesOf(Map.of(
                        "sub", "zoë",
                        "org.id", "outer",
                        "org.plan.name", "pro",
                        "roles", "a,b,3",
                        "seats", "10000000",
                        "admin", "true"))
                .doesNotContainKey("gone");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "null", "[]", "7", "{", "{\"alg\":7,\"kid\":{}}", "{\"alg\":\"RS256\",\"kid\":[1]}"})
    void oddJsonIsInvalid(String json) {
        String odd = TestIssuer.encode(json.getBytes(StandardCharsets.UTF_8));
        String[] good = RSA.token(claims("a")).split("\\.", -1);
        assertThat(verify(odd + "." + good[1] + "." + good[2], KEYS)).isNull();
        assertThat(verify(good[0] + "." + odd + "." + good[2], KEYS)).isNull();
    }

    @Test
    void deepOrHugeTokensAreInvalid() {
        String deep = TestIssuer.encode(("{\"a\":" + "[".repeat(5_000)).getBytes(StandardCharsets.UTF_8));
        assertThat(verify(deep + "." + deep + ".AAAA", KEYS)).isNull();
        assertThat(verify(claims("a".repeat(20_000)))).isNull();
    }

    @Test
    void unusableKeysAreNamedAndTheRestServe() {
        KeySet keys = KeySet.ofFile("\uFEFF"
                + TestIssuer.keySet(
                        new TestIssuer("RS256", "weak", 1024).jwk(),
                        RSA.jwk().put("use", "enc").put("alg", "RSA-OAEP"),
                        RSA.jwk().put("x5c", JsonArray.of("not read"))));
        assertThat(keys.skipped()).containsExactly("key 1 is shorter than 2048 bits");
        assertThat(verify(RSA.token(claims("a")), keys)).isNotNull();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "-----BEGIN PUBLIC KEY-----            | is PEM",
                "{\"keys\": [hunter2]}                 | is not a JSON object (see its line 1)",
                "null                                  | is not a JSON object",
                "{\"jwks_uri\": \"x\"}                 | discovery document",
                "{\"keys\": []}                        | no usable signing key",
                "{\"keys\": [null]}                    | key 1 is malformed",
                "{\"kty\": \"oct\", \"k\": \"hunter2\"} | fewer than 32 bytes",
                "{\"kty\": \"RSA\", \"n\": \"hunter2!\"} | key 1 is malformed"
            })
    void aBadFileSaysWhyWithoutQuotingIt(String json, String message) {
        assertThatThrownBy(() -> KeySet.ofFile(json))
                .isInstanceOf(BadKeysException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("hunter2");
    }
}
