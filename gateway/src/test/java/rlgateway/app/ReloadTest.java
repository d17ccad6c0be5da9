package rlgateway.app;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import rlgateway.testing.Await;
import rlgateway.testing.Backend;
import rlgateway.testing.Pki;
import rlgateway.testing.RawBackend;
import rlgateway.testing.RunningGateway;
import rlgateway.testing.Tool;
import rlgateway.testing.Wire;

/** What a reload changes, and what outlives it. */
class ReloadTest {
    @AutoClose
    private final Backend backend = new Backend(Backend::echo);

    @AutoClose
    private RunningGateway gateway;

    @TempDir
    private Path folder;

    private static String saying(String words) {
        return "locations = [ { path = \"/\", respond { status = 200, body = \"%s\" } } ]\n".formatted(words);
    }

    private static String limited(String url, String rate) {
        return """
                workers = 1
                buckets { all { key = all, rate = "%s" }, alone { key = all, in-flight = 1 } }
                defaults.upstream = "%s"
                locations = [ { path = "/alone", buckets = [alone] }, { path = "/", buckets = [all] } ]
                """.formatted(rate, url);
    }

    @Test
    void countersAndConnectionsOnBothSidesSurvive() throws IOException {
        try (RawBackend upstream =
                new RawBackend((line, headers, wire) -> wire.send("HTTP/1.1 204 No Content\r\n\r\n"))) {
            gateway = RunningGateway.start(limited(upstream.url(), "1/h"));
            try (Wire wire = gateway.connect()) {
                assertThat(wire.request("GET", "/").response().status()).isEqualTo(204);
                assertThat(gateway.reload(limited(upstream.url(), "2/h"))).isEmpty();
                assertThat(wire.request("GET", "/").response().status()).isEqualTo(204);
                assertThat(wire.request("GET", "/").response().status()).isEqualTo(429);
            }
            assertThat(upstream.connections()).isEqualTo(1);
        }
    }

    @Test
    void aRequestKeepsItsSlotAndItsUpstreamWhoseConnectionThenCloses() throws IOException {
        CountDownLatch reloaded = new CountDownLatch(1);
        try (RawBackend old = new RawBackend((line, headers, wire) -> {
            reloaded.await();
            wire.send("HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nold");
        })) {
            gateway = RunningGateway.start(limited(old.url(), "9/h"));
            try (Wire wire = gateway.connect().request("GET", "/alone")) {
                Await.until("it is forwarded", () -> old.connections() == 1);
                assertThat(gateway.reload(limited(backend.url(), "9/h"))).isEmpty();
                assertThat(gateway.get("/alone").status()).isEqualTo(429);
                reloaded.countDown();
                assertThat(wire.response().body()).isEqualTo("old");
                assertThat(wire.request("GET", "/alone").response().json().getString("target"))
                        .isEqualTo("/alone");
            }
            Await.until("the old upstream is let go", () -> old.openConnections() == 0);
        }
    }

    @Test
    void aHundredReloadsUnderLoadLoseNoRequest() throws IOException {
        Function<Integer, String> edition = number ->
                """
                upstreams.app { servers = ["%s://127.0.0.1:%d"], idle-timeout = %ds }
                buckets.all { key = all, rate = "%d/h" }
                locations = [ { path = "/", upstream = app, buckets = [all] } ]
                """.formatted(number % 8 < 4 ? "http" : "h2c", backend.port(), 30 + number / 2, 10_000_000 + number);
        gateway = RunningGateway.start(edition.apply(0));
        Load load = new Load(gateway.port());
        for (int number = 1; number <= 100; number++) {
            load.awaitMore(6);
            assertThat(gateway.reload(edition.apply(number))).isEmpty();
        }
        int answered = load.stop();
        assertThat(backend.requests()).isEqualTo(answered);
        assertThat(gateway.get("/").header("RateLimit"))
                .as("each was counted once")
                .contains("a=" + (10_000_100 - answered - 1) + ";");
    }

    @Test
    void aBadFileHasAllItsErrorsToldAndChangesNothing() throws IOException {
        gateway = RunningGateway.start(limited(backend.url(), "1/h"));
        List<String> errors = gateway.reload("""
                workers = 1
                idle-timeuot = 5s
                watch = [1]
                locations = [ { path = "/", upstream = "%s", buckets = [nowhere] } ]
                """.formatted(backend.url()));
        assertThat(errors).hasSize(3);
        assertThat(String.join("\n", errors)).contains(".conf:2: idle-timeuot", ".conf:3: watch", ".conf:4: ");
        gateway.awaitDiagnostic("reload_failed");
        assertThat(List.of(gateway.get("/").status(), gateway.get("/").status()))
                .containsExactly(200, 429);
    }

    @Test
    void aSettingThatNeedsARestartIsRefusedByName() throws IOException {
        gateway = RunningGateway.start(saying("old"));
        for (String setting : List.of(
                "listen = \"127.0.0.2:0\"",
                "workers = 3",
                "max-header-size = 1KiB",
                "max-uri-size = 1KiB",
                "admin.listen = \"127.0.0.1:0\"")) {
            assertThat(gateway.reload(saying("new") + setting))
                    .singleElement()
                    .asString()
                    .startsWith(setting.split(" ", 2)[0] + ": ");
        }
        assertThat(gateway.get("/").body()).isEqualTo("old");
    }

    private String siteShown(Pki pki) throws Exception {
        try (Wire wire = pki.secure(gateway.connect(), "site.test")) {
            return Pki.siteOf(wire);
        }
    }

    @Test
    void aRenewedCertificateServesNewConnectionsAndHalfARenewalChangesNothing() throws Exception {
        Pki pki = new Pki(folder);
        gateway = RunningGateway.start(saying("ok")
                + "listen = [ { address = \"127.0.0.1:0\", tls = [ %s ] } ]"
                        .formatted(pki.issue("old", Pki.Key.EC_PKCS8, "site.test")));
        pki.issue("new", Pki.Key.EC_PKCS8, "site.test");
        try (Wire kept = pki.secure(gateway.connect(), "site.test")) {
            Files.copy(pki.file("new.pem"), pki.file("old.pem"), StandardCopyOption.REPLACE_EXISTING);
            assertThat(gateway.gateway().reload()).singleElement().asString().contains("does not belong");
            assertThat(siteShown(pki)).isEqualTo("old");

            Files.copy(pki.file("new.key"), pki.file("old.key"), StandardCopyOption.REPLACE_EXISTING);
            assertThat(gateway.gateway().reload()).isEmpty();
            for (int worker = 0; worker < 2; worker++) {
                assertThat(siteShown(pki)).isEqualTo("new");
            }
            assertThat(kept.request("GET", "/").response().body()).isEqualTo("ok");
        }
        assertThat(Tool.run("curl", "-q", "-sSik", "--noproxy", "*", "https://127.0.0.1:" + gateway.port()))
                .startsWith("HTTP/2 200");
    }

    @Test
    void aReloadMayGiveANameASecondKindOfKey() throws Exception {
        Pki pki = new Pki(folder);
        String settings = saying("ok") + "listen = [ { address = \"127.0.0.1:0\", tls = [ %s ] } ]";
        String ec = pki.issue("ec", Pki.Key.EC_PKCS8, "site.test");
        gateway = RunningGateway.start(settings.formatted(ec));
        assertThat(gateway.reload(settings.formatted(ec + "," + pki.issue("rsa", Pki.Key.RSA_PKCS8, "site.test"))))
                .isEmpty();
        for (int worker = 0; worker < 2; worker++) {
            try (Wire wire = pki.secure(gateway.connect(), "site.test", "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256")) {
                assertThat(Pki.siteOf(wire)).isEqualTo("rsa");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "no-such-setting = 1"})
    void theLogIsReopenedEvenIfTheFileIsBad(String more) throws IOException {
        Path log = folder.resolve("access.log");
        String settings = saying("ok") + "access-log.path = \"" + log + "\"\n";
        gateway = RunningGateway.start(settings);
        gateway.get("/before");
        Await.until("it is logged", () -> Files.readString(log).contains("/before"));
        Path rotated = Files.move(log, folder.resolve("access.log.1"));
        gateway.reload(settings + more);
        gateway.get("/after");
        Await.until("it is logged", () -> Files.readString(log).contains("/after"));
        assertThat(rotated).content().doesNotContain("/after");
    }

    /** As the kubelet does it: a new folder, and then one link renamed over another. */
    private void publish(String version, String rules) throws IOException {
        Path files = Files.createDirectory(folder.resolve(version));
        Files.writeString(
                files.resolve("gateway.conf"), RunningGateway.withDefaults("watch = true\ninclude \"rules.conf\""));
        Files.writeString(files.resolve("rules.conf"), rules);
        Path link = Files.createSymbolicLink(folder.resolve("..data_tmp"), Path.of(version));
        Files.move(link, folder.resolve("..data"), StandardCopyOption.ATOMIC_MOVE);
    }

    @Test
    void watchSeesAConfigMapsSwapAndRecoversFromABadOne() throws IOException {
        publish("..1", saying("one"));
        for (String name : List.of("gateway.conf", "rules.conf")) {
            Files.createSymbolicLink(folder.resolve(name), Path.of("..data", name));
        }
        gateway = new RunningGateway(folder.resolve("gateway.conf"), Map.of());
        publish("..2", "locations = [");
        gateway.awaitDiagnostic("reload_failed");
        assertThat(gateway.get("/").body()).isEqualTo("one");
        publish("..3", saying("two"));
        Await.until("the new rules serve", () -> gateway.get("/").body().equals("two"));
    }
}
