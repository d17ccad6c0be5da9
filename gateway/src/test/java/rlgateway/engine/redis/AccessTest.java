package rlgateway.engine.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static rlgateway.engine.redis.TestWorker.hourly;
import static rlgateway.testing.Await.until;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rlgateway.client.dns.DnsResolver;
import rlgateway.config.InvalidConfiguration;
import rlgateway.config.TestConfigs;
import rlgateway.engine.Claim;
import rlgateway.engine.EngineError;
import rlgateway.engine.Verdict;
import rlgateway.responder.DnsFixture;
import rlgateway.rules.Tracker;
import rlgateway.rules.settings.RedisSettings;

/** From the configuration to a verdict: names, TLS and logins. */
class AccessTest {
    private static final String PASSWORD = "p@ss:w/rd";
    private static final String TLS = "tls { ca = cert.pem, client { cert = cert.pem, key = key.pem } }";
    private static final int TLS_PORT = RedisServer.freePort();

    @TempDir
    static Path folder;

    private static RedisServer server;
    private static DnsFixture dns;
    private static DnsResolver resolver;

    private final TestWorker.Log log = new TestWorker.Log();

    @BeforeAll
    static void start() throws Exception {
        String openssl = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=store"
                + " -addext subjectAltName=DNS:store.example.test -keyout key.pem -out cert.pem";
        assertThat(new ProcessBuilder(openssl.split(" "))
                        .directory(folder.toFile())
                        .start()
                        .waitFor())
                .isZero();
        server = RedisServer.start(
                "tls-port " + TLS_PORT,
                "tls-cert-file " + folder.resolve("cert.pem"),
                "tls-key-file " + folder.resolve("key.pem"),
                "tls-ca-cert-file " + folder.resolve("cert.pem"),
                aclOfTheManual());
        Files.writeString(folder.resolve("redis.password"), PASSWORD + "\r\n");
        dns = new DnsFixture();
        dns.publish("store.example.test", Duration.ofMinutes(1), InetAddress.getLoopbackAddress());
        dns.publish("other.example.test", Duration.ofMinutes(1), InetAddress.getLoopbackAddress());
        resolver = new DnsResolver(dns.resolverSettings());
    }

    @AfterAll
    static void stop() {
        resolver.close();
        dns.close();
        server.close();
    }

    @Test
    void theManualsAclUserMayDoAllThatTheEngineDoes() throws Exception {
        Tracker tracker = TestWorker.tracker("t", Duration.ofMinutes(1), 2, 1);
        Claim.Tokens tokens = hourly("acl", 9);
        try (var worker =
                worker("url = \"%s/3\", user = gateway, password-file = redis.password".formatted(server.url()))) {
            worker.run(() -> worker.engine.measure(tracker).report(1));
            worker.decide(tokens);
            var allowed = (Verdict.Allowed) worker.decide(
                    tokens, new Claim.Slot(tokens.counter(), 1), new Claim.Guard("g", tracker, 50, false));
            worker.run(allowed.permit()::cancel);
            assertThat(worker.reset(tokens)).isTrue();
        }
        assertThat(log.lines).noneMatch(line -> line.startsWith("redis_refused"));
        assertThat(server.info("db3")).startsWith("keys=1,expires=1");
    }

    @Test
    void theUrlMayHoldTheLogin() throws Exception {
        try (var worker = worker("url = \"redis://gateway:p%40ss:w%2Frd@" + server.address() + "\"")) {
            assertThat(worker.allows(hourly("any", 999))).isTrue();
            assertThat(server.call("CLIENT", "LIST").toString()).contains("user=gateway");
        }
    }

    @Test
    void aWrongPasswordIsNamedAndNeverShown() throws Exception {
        assertThat(verdict("url = \"%s\", user = gateway, password = hunter2".formatted(server.url())))
                .isEqualTo(new Verdict.Undecided(EngineError.PROTOCOL));
        try (var withoutAuth = RedisServer.start("rename-command AUTH \"\"")) {
            verdict("url = \"%s\", password = hunter2".formatted(withoutAuth.url()));
        }
        assertThat(log.lines)
                .anyMatch(line -> line.contains("WRONGPASS"))
                .anyMatch(line -> line.contains("unknown command"))
                .noneMatch(line -> line.contains("hunter2"));
    }

    @Test
    void tlsVerifiesTheNameThatOurResolverLookedUp() throws Exception {
        assertThat(verdict(tlsUrl("store.example.test") + TLS)).isInstanceOf(Verdict.Allowed.class);
        assertThat(verdict(tlsUrl("127.0.0.1") + TLS + ", tls.sni = store.example.test"))
                .isInstanceOf(Verdict.Allowed.class);
    }

    @Test
    void tlsRefusesAnotherNameAndAnUnknownAuthority() throws Exception {
        var refused = new Verdict.Undecided(EngineError.IO);
        assertThat(verdict(tlsUrl("other.example.test") + TLS)).isEqualTo(refused);
        assertThat(verdict(tlsUrl("127.0.0.1") + TLS)).isEqualTo(refused);
        assertThat(verdict(tlsUrl("store.example.test") + "tls.client { cert = cert.pem, key = key.pem }"))
                .isEqualTo(refused);
        assertThat(log.lines)
                .anyMatch(line -> line.contains("no subject alternative DNS name matching other.example.test"))
                .anyMatch(line -> line.contains("certification path"));
    }

    @Test
    void aNameWithoutAnAddressIsADnsErrorUntilItHasOne() throws Exception {
        try (var worker = worker("url = \"redis://late.example.test.:%d\"".formatted(server.port()))) {
            assertThat(worker.decide(hourly("dns", 9))).isEqualTo(new Verdict.Undecided(EngineError.DNS));
            dns.publish("late.example.test", Duration.ofMinutes(1), InetAddress.getLoopbackAddress());
            until("a verdict", () -> worker.allows(hourly("dns", 9)));
        }
    }

    private static String aclOfTheManual() throws IOException {
        return Files.readAllLines(Path.of("../runbook/redis.md")).stream()
                .filter(line -> line.startsWith("user gateway "))
                .findFirst()
                .orElseThrow()
                .replace("PASSWORD", PASSWORD);
    }

    private static String tlsUrl(String host) {
        return "url = \"rediss://%s:%d\", ".formatted(host, TLS_PORT);
    }

    private Verdict verdict(String settings) throws IOException, InvalidConfiguration {
        try (var worker = worker(settings)) {
            return worker.decide(hourly("any", 999));
        }
    }

    private TestWorker worker(String settings) throws IOException, InvalidConfiguration {
        String hocon = """
                listen = "127.0.0.1:0"
                engine { type = redis, timeout = 20s, %s }
                locations = [ { respond { status = 200 } } ]
                """.formatted(settings);
        var store = (RedisSettings) TestConfigs.load(folder, hocon).engine().store();
        return new TestWorker(new RedisService(store, resolver, log));
    }
}
