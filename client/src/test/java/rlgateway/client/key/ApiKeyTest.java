package rlgateway.client.key;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.vertx.core.json.JsonObject;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import rlgateway.client.Vectors;

class ApiKeyTest {
    private static final String TEXT = ApiKey.synthetic(Auth.AES, Dialect.CURRENT_1, 42);
    private static final Map<String, String> REASONS = Map.of(
            "invalid_bech32", "cannot be part of a key",
            "invalid_rate_buckets_max", "bucket quota",
            "invalid_latency_services_max", "tracker quota",
            "invalid_dedup_ttl_ms_max", "horizon quota",
            "invalid_rate_window_size_ms_max", "window quota",
            "unsupported_format_version", "has format",
            "invalid_payload_length", "known formats hold");

    @TestFactory
    Stream<DynamicTest> readsPublishedKeys() {
        return Vectors.published("valid_keys", vector -> {
            if (vector.getString("auth").equals("none")) {
                assertThatThrownBy(() -> ApiKey.parse(vector.getString("key"))).hasMessageContaining("rl-none");
                return;
            }
            ApiKey key = ApiKey.parse(vector.getString("key"));
            JsonObject quotas = vector.getJsonObject("quotas");
            assertThat(key.dialect()).isEqualTo(Vectors.dialect(vector));
            assertThat(key.auth().prefix()).isEqualTo("rl-" + vector.getString("auth"));
            assertThat(key.idText()).isEqualTo(vector.getString("key_id"));
            assertThat(key).extracting("secret").isEqualTo(Vectors.bytes(vector, "secret_hex"));
            assertThat(key.quotas())
                    .isEqualTo(new Quotas(
                            quotas.getLong("rate_buckets_max"),
                            quotas.getLong("latency_services_max"),
                            quotas.getLong("metrics_labels_max"),
                            quotas.getLong("latency_buffer_size_max"),
                            quotas.getLong("dedup_ttl_ms_max"),
                            quotas.getValue("rate_window_size_ms_max") instanceof Number cap
                                    ? cap.longValue()
                                    : Quotas.NO_CAP));
        });
    }

    @TestFactory
    Stream<DynamicTest> refusesPublishedInvalidKeysForThePublishedReason() {
        return Vectors.published("invalid_keys", vector -> {
            String text = vector.getString("key");
            if (text.startsWith("rl-none")) {
                assertThatThrownBy(() -> ApiKey.parse(text)).hasMessageContaining("rl-none");
                // The payload's own fault still has to be found under a prefix that is accepted.
                byte[] payload = Bech32.decode(text).payload();
                byte[] withSecret = ByteBuffer.allocate(payload.length + 32)
                        .put(payload, 0, 9)
                        .put(new byte[32])
                        .put(payload, 9, payload.length - 9)
                        .array();
                check(new Bech32("rl-aes", withSecret).encode(), vector);
            } else {
                check(text, vector);
            }
        });
    }

    private static void check(String text, JsonObject vector) {
        if (vector.containsKey("valid_in")) {
            assertThat(ApiKey.parse(text).dialect()).hasToString(vector.getString("valid_in"));
        } else {
            assertThatThrownBy(() -> ApiKey.parse(text))
                    .isInstanceOf(BadKeyException.class)
                    .hasMessageContaining(REASONS.get(vector.getString("error")));
        }
    }

    @TestFactory
    Stream<DynamicTest> derivesPublishedTenants() {
        return Vectors.published("default_domains", vector -> {
            long id = Long.parseUnsignedLong(vector.getString("key_id"));
            assertThat(ApiKey.parse(ApiKey.synthetic(Auth.AES, Vectors.dialect(vector), id))
                            .defaultTenant())
                    .isEqualTo(vector.getString("domain"));
        });
    }

    @Test
    void readsAKeyAsFilesHoldIt() {
        assertThat(ApiKey.parse("\uFEFF " + TEXT.toUpperCase(Locale.ROOT) + "\r\n\r\n"))
                .isEqualTo(ApiKey.parse(TEXT));
    }

    @Test
    void keysThatDifferOnlyInTheirSecretAreNotEqual() {
        assertThat(ApiKey.parse(ApiKey.synthetic(Auth.AES, Dialect.CURRENT_1, 42)))
                .isNotEqualTo(ApiKey.parse(TEXT));
    }

    @Test
    void refusesAManagementCredentialByName() {
        assertThatThrownBy(() -> ApiKey.parse(new Bech32("rl-secret", new byte[45]).encode()))
                .hasMessageContaining("rl-secret");
    }

    @Test
    void assertsIdAndType() {
        ApiKey key = ApiKey.parse(TEXT).requireId(42).requireAuth(Auth.AES);
        assertThat(key).hasToString("rl-aes key 42 (current-1)");
        assertThatThrownBy(() -> key.requireId(7)).hasMessage("the key's ID is 42, not 7");
        assertThatThrownBy(() -> key.requireAuth(Auth.COOKIE)).hasMessage("the key's type is rl-aes, not rl-cookie");
    }

    @Property(tries = 300, seed = "1")
    void aMistypedKeyIsRefusedWithoutBeingQuoted(
            @ForAll @IntRange(max = 84) int at, @ForAll @IntRange(min = 33, max = 200) int typed) {
        char[] text = TEXT.toCharArray();
        text[at] = text[at] == typed ? '!' : (char) typed;
        assertThatThrownBy(() -> ApiKey.parse(new String(text)))
                .isInstanceOf(BadKeyException.class)
                .hasMessageNotContaining(TEXT.substring(30, 38))
                .hasMessageNotContaining(TEXT.substring(60, 68));
    }

    @Property(tries = 100, seed = "2")
    void aClassicKeyIsKnownByItsLengthWhateverItsFirstByte(@ForAll long id) {
        ApiKey key = ApiKey.parse(ApiKey.synthetic(Auth.COOKIE, Dialect.CLASSIC, id));
        assertThat(Arrays.asList(key.dialect(), key.id())).containsExactly(Dialect.CLASSIC, id);
    }

    @Test
    void entropyNeverRepeatsAcrossRefillsOrInstances() {
        var seen = new HashSet<Long>();
        var bytes = new byte[12];
        for (Entropy entropy : new Entropy[] {Entropy.secure(), Entropy.secure()}) {
            for (int i = 0; i < 5000; i++) {
                entropy.fill(bytes, 0, bytes.length);
                seen.add(ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getLong());
            }
        }
        assertThat(seen).hasSize(10_000);
    }
}
