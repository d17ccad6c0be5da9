package rlgateway.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.vertx.core.buffer.Buffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import rlgateway.admission.Claims;
import rlgateway.config.TestConfigs;
import rlgateway.proxy.usage.UsageReader;
import rlgateway.rules.ClientAddressing;
import rlgateway.rules.IpAddress;
import rlgateway.rules.Location;
import rlgateway.rules.PathRule;
import rlgateway.rules.Refusal;
import rlgateway.rules.Request;
import rlgateway.rules.Target;
import rlgateway.rules.settings.Configuration;

/** The parsers of what clients and upstreams send. */
class TrafficFuzz {
    private static Configuration configuration;

    @BeforeAll
    static void load(@TempDir Path folder) throws Exception {
        configuration = TestConfigs.load(folder, """
                trusted-proxies = ["10.0.0.0/8"]
                buckets.parts { key = "$arg_k $cookie_k $http_k $bearer_token $host $uri", rate = "1/s" }
                buckets.user { key = "$user", rate = "1/s" }
                defaults { upstream = "http://127.0.0.1:1", buckets = [parts] }
                locations = [
                  { exact = "/open", inherit = false }
                  { path = "/a/b", strip-prefix = true }
                  { regex = "^/users/(?<user>[^/]+)", buckets = [user] }
                  { path = "/" }
                ]
                """);
    }

    /** The target that the upstream gets has no dot segment, and is the same path that the rules saw. */
    @FuzzTest
    void paths(byte[] input) throws Refusal {
        Request request;
        try {
            request = TestConfigs.request(configuration, "GET", new String(input, ISO_8859_1));
        } catch (Refusal refusal) {
            assertClear(refusal);
            return;
        }
        Target target = request.target();
        assertThat(target.forwarded().chars().allMatch(octet -> octet > ' ' && octet < 0x7F))
                .isTrue();
        assertThat(target.path().split("/", -1)).doesNotContain(".", "..");
        assertThat(Target.parse(target.forwarded()).path()).isEqualTo(target.path());

        Location location = configuration.locations().match(request);
        if (location.selector().path() instanceof PathRule.Prefix prefix
                && prefix.segments().size() == 2) {
            String rest = target.path().substring("/a/b".length());
            assertThat(Target.parse(target.forwardedWithout(prefix)).path()).isEqualTo(rest.isEmpty() ? "/" : rest);
        }
        Claims.enforced(request);
    }

    /** Whatever a client writes before the entry that a trusted proxy adds, it is that entry that counts. */
    @FuzzTest
    void forwardingHeaders(byte[] input) {
        String text = new String(input, ISO_8859_1);
        IpAddress proxy = IpAddress.parse("10.0.0.1");
        Map.of("X-Forwarded-For", "192.0.2.7", "Forwarded", "for=192.0.2.7").forEach((name, added) -> {
            var addressing = new ClientAddressing(configuration.addressing().trustedProxies(), name, 64);
            IpAddress believed = addressing.client(proxy, List.of(Map.entry(name, text)));

            assertThat(IpAddress.parse(believed.toString())).isEqualTo(believed);
            assertThat(addressing.client(proxy, List.of(Map.entry(name, text + ", " + added))))
                    .hasToString("192.0.2.7");
            assertThat(addressing.client(proxy, List.of(Map.entry(name, text), Map.entry(name, added))))
                    .hasToString("192.0.2.7");
        });
    }

    /** Nothing in a header that feeds a key switches its rule off. */
    @FuzzTest
    void keyHeaders(byte[] input) {
        String text = new String(input, ISO_8859_1);
        for (String name : List.of("Host", "Cookie", "Authorization", "K")) {
            try {
                Request request = TestConfigs.request(configuration, "GET", "/", name + ": " + text);
                configuration.locations().match(request);
                assertThat(Claims.enforced(request).all()).hasSize(1);
            } catch (Refusal refusal) {
                assertClear(refusal);
            }
        }
    }

    /** A body gives the same figures however it is cut into chunks. */
    @FuzzTest
    void streamedUsage(byte[] input) {
        List<String> pointers = List.of("/usage/total_tokens", "/a", "/a/0/b");
        for (boolean events : new boolean[] {false, true}) {
            UsageReader whole = new UsageReader(pointers, events);
            UsageReader cut = new UsageReader(pointers, events);
            whole.read(Buffer.buffer(input));
            for (byte octet : input) {
                cut.read(Buffer.buffer(new byte[] {octet}));
            }
            Map<String, Long> values = whole.values();
            assertThat(cut.values()).isEqualTo(values);
            assertThat(values.values()).allMatch(value -> value >= 0);
        }
    }

    private static void assertClear(Refusal refusal) {
        assertThat(refusal.status()).isEqualTo(400);
        assertThat(refusal.reason()).endsWith(".");
    }
}
