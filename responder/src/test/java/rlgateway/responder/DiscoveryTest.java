package rlgateway.responder;

import static org.assertj.core.api.Assertions.assertThat;
import static rlgateway.responder.Eventually.eventually;

import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rlgateway.client.ClientEvents;
import rlgateway.client.RatelimitlyClient;
import rlgateway.client.RequestPolicy;
import rlgateway.client.Result;
import rlgateway.client.discovery.Discovery;
import rlgateway.client.dns.DnsResolver;
import rlgateway.client.dns.ResolverSettings;
import rlgateway.client.dns.Service;

class DiscoveryTest extends ClientFixture {
    private final Responder responder = closing(Responder.start());
    private final ResolverSettings quick = responder
            .dns()
            .resolverSettings()
            .withTimeout(Duration.ofMillis(200))
            .withValid(Duration.ofMillis(50));

    @ParameterizedTest
    @CsvSource({
        "NO_SRV,has no SRV record",
        "NO_ADDRESS,no SRV target is a server with an address",
        "DNS_TIMEOUT,no answer in 200 ms"
    })
    void failsWithTheReasonAndRecoversByItself(Mode mode, String reason) {
        responder.mode(mode);
        RatelimitlyClient client = closing(clientOf(responder).resolver(quick).build());
        assertFails(client, Result.Cause.DNS);
        eventually(() -> assertThat(((Result.Failed) client.request(ONE_TOKEN).join()).detail())
                .contains(reason));
        responder.mode(Mode.REAL);
        eventually(() -> assertGrants(client));
    }

    @Test
    void theLastServersServeWhileDnsFails() {
        var failures = new CopyOnWriteArrayList<String>();
        RatelimitlyClient client = closing(clientOf(responder)
                .resolver(quick)
                .events(new ClientEvents() {
                    @Override
                    public void discoveryFailed(String reason) {
                        failures.add(reason);
                    }
                })
                .build());
        eventually(() -> assertGrants(client));
        responder.mode(Mode.NO_SRV);
        eventually(() -> assertThat(failures).anyMatch(reason -> reason.contains("no SRV")));
        assertGrants(client);
    }

    @Test
    void aRestartedServerIsFoundLongBeforeTheAnswerWouldExpire() {
        RatelimitlyClient client = closing(clientOf(responder)
                .resolver(responder.dns().resolverSettings().withValid(Duration.ofHours(1)))
                .policy(RequestPolicy.standard(Duration.ofMillis(40)))
                .build());
        eventually(() -> assertGrants(client));
        responder.restart(responder.servers().get(0));
        eventually(() -> assertGrants(client));
    }

    @Test
    void takesEveryAddressOfWellNamedTargetsOldestFirst() throws Exception {
        DnsFixture dns = responder.dns();
        Duration ttl = Duration.ofMinutes(1);
        List<String> targets = Stream.of(
                        "s-18446744073709551615", "S-7", "s-07", "s-18446744073709551616", "web", "s-3")
                .map(label -> label + ".other.test")
                .toList();
        dns.publishServices(
                Discovery.serviceName("other.test"),
                ttl,
                targets.stream().map(name -> new Service(name, 9)).toList());
        targets.subList(0, 5).forEach(name -> dns.publish(name, ttl, InetAddress.getLoopbackAddress()));
        dns.publish(
                targets.get(1), ttl, InetAddress.getLoopbackAddress(), InetAddress.getByAddress(new byte[] {127, 0, 0, 2
                }));

        var discovery =
                new Discovery(closing(new DnsResolver(dns.resolverSettings())), "other.test", ClientEvents.NONE);

        eventually(() -> assertThat(discovery.current())
                .hasToString("[s-7=127.0.0.1:9, s-7=127.0.0.2:9, s-18446744073709551615=127.0.0.1:9]"));
    }
}
