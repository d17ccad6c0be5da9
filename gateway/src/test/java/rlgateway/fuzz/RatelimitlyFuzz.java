package rlgateway.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import rlgateway.client.KeyLimits;
import rlgateway.client.RequestPolicy;
import rlgateway.client.key.ApiKey;
import rlgateway.client.key.Auth;
import rlgateway.client.key.BadKeyException;
import rlgateway.client.key.Dialect;
import rlgateway.client.key.Entropy;
import rlgateway.client.key.KeyTexts;
import rlgateway.client.wire.BadDatagramException;
import rlgateway.client.wire.Codec;
import rlgateway.client.wire.Header;
import rlgateway.client.wire.Pdu;

/** The Ratelimitly client's parsers. */
class RatelimitlyFuzz {
    private static final int HEADER_SIZE = 40;
    private static final Entropy ENTROPY = Entropy.secure();
    private static final List<ApiKey> KEYS = Stream.of(Dialect.values())
            .flatMap(dialect -> Stream.of(Auth.values()).map(auth -> ApiKey.parse(ApiKey.synthetic(auth, dialect, 1))))
            .toList();

    @FuzzTest
    void keys(byte[] input) {
        for (String text :
                List.of(new String(input, UTF_8), KeyTexts.of(Auth.AES, input), KeyTexts.of(Auth.COOKIE, input))) {
            try {
                ApiKey key = ApiKey.parse(text);
                Codec.warmUp(key);
                KeyLimits limits = new KeyLimits(key);
                Stream.of(limits.checkHorizon(RequestPolicy.standard(Duration.ofMillis(20))), limits.checkWindow(1000))
                        .forEach(refusal ->
                                refusal.ifPresent(why -> assertThat(why).contains("; ")));
            } catch (BadKeyException refusal) {
                assertThat(refusal.getMessage()).isNotBlank();
                if (text.length() > 40) {
                    assertThat(refusal.getMessage()).doesNotContain(text.substring(text.length() - 30));
                }
            }
        }
    }

    /** As a stranger's datagram, which is never believed; and as the content of one sealed with the key. */
    @FuzzTest
    void datagrams(byte[] input) {
        for (ApiKey key : KEYS) {
            Codec codec = new Codec(key, ENTROPY);
            if (Codec.peek(input, input.length) != null) {
                assertThatThrownBy(() -> codec.decode(input.clone(), input.length))
                        .isInstanceOf(BadDatagramException.class);
            }
            Header header = new Header(1, codec.newUniqueId(), 0, false);
            int start = HEADER_SIZE + key.auth().tlvSize();
            byte[] sealed = Arrays.copyOf(codec.encode(header, new Pdu.LatencyReport(List.of())), start + input.length);
            System.arraycopy(input, 0, sealed, start, input.length);
            key.newAuthenticator().seal(sealed, HEADER_SIZE, ENTROPY);
            try {
                if (codec.decode(sealed, sealed.length) instanceof Pdu.RateResponse response) {
                    byte[] again = codec.encode(header, response);
                    assertThat(codec.decode(again, again.length)).isEqualTo(response);
                }
            } catch (BadDatagramException refusal) {
                assertThat(refusal.getMessage()).isNotBlank().isNotEqualTo("not authentic");
            }
        }
    }
}
