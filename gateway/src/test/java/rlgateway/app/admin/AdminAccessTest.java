package rlgateway.app.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static rlgateway.testing.AdminClient.TOKEN;

import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import rlgateway.testing.AdminClient;
import rlgateway.testing.RunningGateway;
import rlgateway.testing.Wire;

class AdminAccessTest {
    private static final String RULES = "locations = [ { path = \"/\", respond { status = 200 } } ]\n";
    private static final List<String> COMMANDS = List.of("/reload", "/reset", "/log-level");
    private static final List<String> PAGES = List.of("/", "/status");
    private static final String BEARER = "Authorization: Bearer " + TOKEN;
    private static final String BASIC =
            "Authorization: Basic " + Base64.getEncoder().encodeToString(("any:" + TOKEN).getBytes(UTF_8));

    @Test
    void commandsNeedTheBearerTokenOfTheCurrentConfiguration() throws Exception {
        try (RunningGateway gateway = RunningGateway.start(AdminClient.SETTING + RULES)) {
            AdminClient admin = AdminClient.of(gateway);
            for (String path : COMMANDS) {
                for (String header : List.of(
                        "Accept: */*", "Authorization: Bearer ", BEARER + "x", BEARER.replace("-token", ""), BASIC)) {
                    assertThat(admin.send("POST", path, "", header).status())
                            .as(header)
                            .isEqualTo(401);
                }
                assertThat(admin.get(path, BEARER).status()).isEqualTo(405);
            }
            assertThat(admin.send("POST", "/reload", "", "authorization: bearer " + TOKEN)
                            .status())
                    .isEqualTo(200);

            gateway.reload(AdminClient.SETTING.replace(TOKEN, "another") + RULES);
            assertThat(admin.post("/reload", "").status()).isEqualTo(401);
            gateway.reload("admin.listen = \"127.0.0.1:0\"\n" + RULES);
            COMMANDS.forEach(path -> assertThat(admin.post(path, "").status()).isEqualTo(403));

            gateway.awaitDiagnostic("admin_token_refused");
            assertThat(gateway.diagnostics()
                            + admin.status()
                            + admin.get("/metrics").body())
                    .doesNotContain(TOKEN);
        }
    }

    @Test
    void onLoopbackThePageIsOpenButNotUnderAnotherSitesName() throws Exception {
        try (RunningGateway gateway = RunningGateway.start("admin.listen = \"127.0.0.1:0\"\n" + RULES)) {
            AdminClient admin = AdminClient.of(gateway);
            for (String path : PAGES) {
                for (String host : List.of("127.0.0.1:9901", "LOCALHOST", "[::1]:80", "127.1.2.3")) {
                    assertThat(admin.get(path, "Host: " + host).status())
                            .as(host)
                            .isEqualTo(200);
                }
                for (String host : List.of("site.example.test", "127.0.0.1.example.test", "localhost.example.test")) {
                    assertThat(admin.get(path, "Host: " + host).status())
                            .as(host)
                            .isEqualTo(403);
                }
            }
            for (String spelling : List.of("//status", "/status/", "/%73tatus", "/live/../status")) {
                assertThat(admin.get(spelling, "Host: site.example.test").status())
                        .isIn(403, 404);
            }
            assertThat(admin.get("/nothing").status()).isEqualTo(404);
            assertThat(admin.get("/%zz").status()).isEqualTo(400);
        }
    }

    @Test
    void offLoopbackThePageNeedsTheTokenAndTheProbesDoNot() throws Exception {
        String setting = AdminClient.SETTING.replace("127.0.0.1", "0.0.0.0");
        try (RunningGateway gateway = RunningGateway.start(setting + RULES)) {
            AdminClient admin = AdminClient.of(gateway);
            for (String path : PAGES) {
                assertThat(admin.get(path).status()).isEqualTo(401);
                assertThat(admin.get(path).header("WWW-Authenticate")).startsWith("Basic ");
                assertThat(admin.get(path, "Authorization: Basic !!").status()).isEqualTo(401);
                assertThat(admin.get(path, BEARER).status()).isEqualTo(200);
                assertThat(admin.get(path, BASIC).status()).isEqualTo(200);
            }
            for (String path : List.of("/live", "/ready", "/warm", "/metrics")) {
                assertThat(admin.get(path).status()).as(path).isEqualTo(200);
            }
            gateway.reload("admin.listen = \"0.0.0.0:0\"\n" + RULES);
            PAGES.forEach(path -> assertThat(admin.get(path).status()).isEqualTo(403));
        }
    }

    @Test
    void idleConnectionsAreBoundedAndKeepNoProbeOut() throws Exception {
        try (RunningGateway gateway = RunningGateway.start(AdminClient.SETTING + RULES)) {
            AdminClient admin = AdminClient.of(gateway);
            List<Wire> idle = new ArrayList<>();
            while (idle.size() < 100) {
                idle.add(Wire.connect(admin.port(), "127.0.0.1"));
            }
            assertThat(admin.get("/live").status()).isEqualTo(200);
            assertThat(idle.get(0).ends()).isTrue();
            for (Wire wire : idle) {
                wire.close();
            }

            String taken = "admin.listen = \"127.0.0.1:" + admin.port() + "\"\n";
            assertThatThrownBy(() -> RunningGateway.start(taken + RULES))
                    .hasMessageContaining(
                            "admin.listen: cannot listen on 127.0.0.1:" + admin.port() + ": address already in use");
        }
    }
}
