package rlgateway.app.admin;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rlgateway.testing.AdminClient;
import rlgateway.testing.Await;
import rlgateway.testing.RunningGateway;
import rlgateway.testing.Tool;

class StatusPageTest {
    private static final String RULES = AdminClient.SETTING + """
            upstreams.app.servers = ["http://127.0.0.1:%d"]
            variables.who { by = "$http_x_key", cases { a = "<img src=x>" }, default = nobody }
            buckets.per-user { key = "$who", rate = "1/h" }
            trackers.app {}
            guards.app-is-fast { tracker = app, threshold = 250ms }
            locations = [
              { name = shop, path = "/shop", buckets = [per-user], respond { status = 200 } }
              { name = rest, upstream = app, guards = [app-is-fast], reports = [app] }
            ]
            """.formatted(Await.freePort());

    @TempDir
    Path profile;

    @Test
    void chromiumShowsTheStateAndKeepsTextAsText() throws Exception {
        try (RunningGateway gateway = RunningGateway.start(RULES)) {
            AdminClient admin = AdminClient.of(gateway);
            gateway.get("/shop", "X-Key: a");
            gateway.get("/shop", "X-Key: a");
            gateway.reload(RULES + "wokers = 1\n");
            Await.until(
                    "the denial is charted",
                    () -> admin.status()
                            .getJsonObject("history")
                            .getJsonArray("denied")
                            .contains(1));

            String output = browse("http://127.0.0.1:" + admin.port() + "/");

            assertThat(output).as("errors and refusals of the policy").doesNotContain("CONSOLE");
            String page = output.substring(output.indexOf("<body"), output.indexOf("<script>"));
            assertThat(page)
                    .contains(">shop<", "app-is-fast", "threshold 250 ms", "passing", "1 of 1 up", "Worker 1")
                    .contains("Reload failed", "wokers", "&lt;img src=x&gt;")
                    .containsPattern("<path class=\"denied\" d=\"M\\d+(\\.\\d+)? \\d+h")
                    .doesNotContain("<img", "NaN", "undefined");
            assertThat(admin.get("/").header("Content-Security-Policy"))
                    .startsWith("default-src 'none'")
                    .doesNotContain("unsafe");
        }
    }

    @Test
    void offLoopbackABrowserGetsInWithTheTokenAsItsPassword() throws Exception {
        try (RunningGateway gateway = RunningGateway.start(RULES.replace("127.0.0.1:0", "0.0.0.0:0"))) {
            int port = AdminClient.of(gateway).port();
            assertThat(browse("http://any:" + AdminClient.TOKEN + "@127.0.0.1:" + port + "/"))
                    .contains("<title>Protecting");
        }
    }

    /** The document once its script has run, after whatever the console said. */
    private String browse(String url) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                "chromium-headless-shell",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--no-proxy-server",
                "--user-data-dir=" + profile,
                "--enable-logging=stderr",
                "--virtual-time-budget=1500",
                "--dump-dom",
                url));
        if (System.getProperty("user.name").equals("root")) {
            command.add(1, "--no-sandbox");
        }
        return Tool.run(new ProcessBuilder(command));
    }
}
