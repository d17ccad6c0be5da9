package rlgateway.client.dns;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static rlgateway.responder.Eventually.eventually;

import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.xbill.DNS.Name;
import org.xbill.DNS.hosts.HostsFileParser;
import rlgateway.responder.DnsFixture;
import rlgateway.responder.DnsFixture.Behaviour;

class DnsResolverTest {
    private static final Duration MINUTE = Duration.ofMinutes(1);
    private static final InetAddress ONE = ip("127.0.0.1");
    private static final InetAddress TWO = ip("127.0.0.2");
    private static final InetAddress SIX = ip("::1");

    private final DnsFixture dns = new DnsFixture();
    private final ResolverSettings settings = dns.resolverSettings().withTimeout(Duration.ofSeconds(20));
    private DnsResolver resolver;

    @TempDir
    Path folder;

    @AfterEach
    void close() {
        resolver.close();
        dns.close();
    }

    @Test
    void givesEveryAddressInOneOrderWithTheTtl() throws IOException {
        dns.publish("app.test", MINUTE, SIX, TWO, ONE);
        start(settings, 1);
        assertThat(resolver.addresses("APP.test").join()).isEqualTo(new Answer<>(List.of(ONE, TWO, SIX), MINUTE));
    }

    @Test
    void leavesOutIpv6WhenToldTo() throws IOException {
        dns.publish("app.test", MINUTE, SIX, ONE);
        start(new ResolverSettings(settings.servers(), settings.timeout(), false, null, MINUTE), 1);
        assertThat(addresses("app.test")).containsExactly(ONE);
    }

    @Test
    void literalsAndTheHostsFileNeedNoQuery() throws IOException {
        start(settings, 1);
        assertThat(addresses("localhost")).containsExactly(ONE);
        assertThat(addresses("Listed")).containsExactly(TWO);
        assertThat(addresses("[::1]")).containsExactly(SIX);
        assertThat(dns.queries()).isZero();
    }

    @Test
    void followsTheSearchPathAndNdots() throws IOException {
        dns.publish("db.ns.svc.test", MINUTE, ONE);
        dns.publish("db.ns", MINUTE, TWO);
        dns.publish("web.empty.test", MINUTE);
        dns.publish("web.svc.test", MINUTE, ONE);
        start(settings, 5);
        assertThat(addresses("db.ns")).containsExactly(ONE);
        assertThat(addresses("db.ns.")).containsExactly(TWO);
        assertThat(addresses("web")).containsExactly(ONE);
        resolver.close();
        start(settings, 1);
        assertThat(addresses("db.ns")).containsExactly(TWO);
    }

    @Test
    void saysWhyThereIsNoAnswer() throws IOException {
        start(settings, 1);
        assertThatThrownBy(() -> addresses("missing.test")).hasRootCauseMessage("missing.test has no address");
        assertThatThrownBy(() -> addresses("a..b")).hasMessageContaining("not a DNS name");
    }

    @ParameterizedTest
    @EnumSource(names = {"SILENT", "SERVFAIL"})
    void movesOnFromABrokenServerAndStaysWithTheGoodOne(Behaviour fault) throws IOException {
        try (var broken = new DnsFixture()) {
            broken.behave(fault);
            dns.publish("app.test", MINUTE, ONE);
            start(
                    settings.withServers(List.of(broken.address(), dns.address()))
                            .withTimeout(Duration.ofMillis(700)),
                    1);
            eventually(() -> assertThat(resolver.addresses("app.test")).succeedsWithin(MINUTE));
            long asked = broken.queries();
            assertThat(addresses("app.test")).containsExactly(ONE);
            assertThat(broken.queries()).isPositive().isEqualTo(asked);
        }
    }

    @Test
    void aWatchFollowsTheTtlAndTellsOnlyOfChanges() throws IOException {
        dns.publish("app.test", Duration.ofSeconds(1), ONE);
        start(settings, 1);
        var changes = new CopyOnWriteArrayList<List<InetAddress>>();
        var watch = resolver.watchAddresses("app.test", changes::add);
        assertThat(watch.firstLookup().join()).isTrue();
        eventually(() -> assertThat(dns.queries()).isGreaterThanOrEqualTo(4));
        dns.publish("app.test", MINUTE, TWO, ONE);
        eventually(() -> assertThat(changes).containsExactly(List.of(ONE), List.of(ONE, TWO)));
    }

    @Test
    void aWatchServesStaleForAWhileThenNothingThenRecovers() throws IOException {
        dns.publish("app.test", MINUTE, ONE);
        start(settings.withValid(Duration.ofMillis(20)).withStale(Duration.ofSeconds(1)), 1);
        var seen = new CopyOnWriteArrayList<Object>();
        var watch = resolver.watchAddresses("app.test", new Watch.Listener<>() {
            @Override
            public void changed(List<InetAddress> value) {
                seen.add(Optional.ofNullable(value));
            }

            @Override
            public void failed(DnsException cause) {
                seen.add("failed");
            }
        });
        assertThat(watch.firstLookup().join()).isTrue();

        dns.behave(Behaviour.SERVFAIL);
        eventually(() ->
                assertThat(seen).startsWith(Optional.of(List.of(ONE)), "failed").contains(Optional.empty()));
        assertThat(watch.current()).isNull();
        dns.behave(Behaviour.ANSWER);
        eventually(() -> assertThat(watch.current()).containsExactly(ONE));
        assertThat(watch.failure()).isNull();
    }

    private void start(ResolverSettings chosen, int ndots) throws IOException {
        Path hosts = Files.writeString(folder.resolve("hosts"), "127.0.0.1 localhost\n127.0.0.2 listed\n");
        var searchPath = List.of(Name.fromString("empty.test."), Name.fromString("svc.test."));
        resolver = new DnsResolver(chosen, searchPath, ndots, new HostsFileParser(hosts));
    }

    private List<InetAddress> addresses(String host) {
        return resolver.addresses(host).join().value();
    }

    private static InetAddress ip(String literal) {
        return NetUtil.createInetAddressFromIpAddressString(literal);
    }
}
