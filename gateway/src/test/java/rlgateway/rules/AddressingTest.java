package rlgateway.rules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AddressingTest {
    private static final Networks<Boolean> TRUSTED = Networks.of(List.of(Network.parse("10.0.0.0/8")));

    private static String client(String peer, String header, String... lines) {
        List<Map.Entry<String, String>> headers =
                Stream.of(lines).map(line -> Map.entry(header, line)).toList();
        return new ClientAddressing(TRUSTED, header, 64)
                .client(IpAddress.parse(peer), headers)
                .toString();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "198.51.100.1|X-Forwarded-For|192.0.2.1|198.51.100.1",
                "10.0.0.1|X-Forwarded-For|192.0.2.1, 203.0.113.9|203.0.113.9",
                "::ffff:10.0.0.1|X-Forwarded-For|203.0.113.9:4711, 10.0.0.2,|203.0.113.9",
                "10.0.0.1|X-Forwarded-For|192.0.2.1, unknown|10.0.0.1",
                "10.0.0.1|X-Real-IP|[2001:DB8:0::1]:443|2001:db8::1",
                "10.0.0.1|X-Real-IP|::ffff:203.0.113.9|203.0.113.9",
                "10.0.0.1|Forwarded|for=192.0.2.1, proto=https;For=\"[2001:db8::1]:1\"|2001:db8::1"
            })
    void theClientIsTheRightmostUntrustedAddress(String peer, String header, String value, String client) {
        assertThat(client(peer, header, value)).isEqualTo(client);
    }

    @Property(tries = 300, seed = "3")
    void nothingThatTheClientWritesChangesIt(@ForAll String forged) {
        assertThat(client("10.0.0.1", "X-Forwarded-For", forged + ", 203.0.113.9"))
                .isEqualTo("203.0.113.9");
        assertThat(client("10.0.0.1", "Forwarded", forged, "for=203.0.113.9")).isEqualTo("203.0.113.9");
    }

    @ParameterizedTest
    @CsvSource({
        "2001:db8:0:1::2, 64, 2001:db8:0:1::/64",
        "2001:db8:0:1ff::, 56, 2001:db8:0:100::/56",
        "::1, 128, ::1",
        "::ffff:192.0.2.1, 64, 192.0.2.1"
    })
    void anIpv6ClientIsItsPrefix(String address, int prefix, String key) {
        assertThat(IpAddress.parse(address).asKey(prefix)).isEqualTo(key);
    }

    @Test
    void theLongestPrefixWinsWithinItsFamily() {
        Networks<String> zones = new Networks<>(Map.of(
                Network.parse("10.0.0.0/8"),
                "wide",
                Network.parse("10.1.2.3/16"),
                "narrow",
                Network.parse("::/0"),
                "six"));

        assertThat(Stream.of("10.2.0.1", "10.1.0.1", "2001:db8::1", "11.0.0.1", "name")
                        .map(zones::find))
                .containsExactly("wide", "narrow", "six", null, null);
    }

    @ParameterizedTest
    @CsvSource({"Example.TEST.:8080, example.test", "a_b:, a_b", "[0:0::1]:1, [::1]", "[::ffff:1.2.3.4], 1.2.3.4"})
    void aHostHasOneSpelling(String authority, String host) throws Refusal {
        assertThat(Hosts.nameOf(authority)).isEqualTo(host);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a..b", ".a", "a b", "a/b", "u@a", "a:x", "a:65536", ":80", "[::1", "[a]", "[::1]x", "%61"})
    void anythingElseIsNoHost(String authority) {
        assertThat(catchThrowableOfType(Refusal.class, () -> Hosts.nameOf(authority))
                        .status())
                .isEqualTo(400);
    }
}
