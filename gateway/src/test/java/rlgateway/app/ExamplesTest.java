package rlgateway.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Handler;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rlgateway.testing.Await;
import rlgateway.testing.Backend;
import rlgateway.testing.Response;
import rlgateway.testing.RunningGateway;
import rlgateway.testing.Wire;

/** The files in {@code conf/} do what {@code runbook/recipes.md} says, with only their two addresses changed. */
class ExamplesTest {
    private static final Path CONF = Path.of("../conf");

    private final List<HttpServerRequest> held = new CopyOnWriteArrayList<>();
    private final List<Wire> holders = new ArrayList<>();

    @TempDir
    private Path dir;

    @AutoClose
    private Backend backend;

    @AutoClose
    private RunningGateway gateway;

    /** The backend leaves a request for {@code ?hold} unanswered. */
    private void start(String example, Handler<HttpServerRequest> answer) throws IOException {
        backend = new Backend(request -> {
            if ("hold".equals(request.query())) {
                held.add(request);
            } else {
                answer.handle(request);
            }
        });
        try (DirectoryStream<Path> tables = Files.newDirectoryStream(CONF, "*.csv")) {
            for (Path table : tables) {
                Files.copy(table, dir.resolve(table.getFileName()));
            }
        }
        String text = Files.readString(CONF.resolve(example))
                .replace("127.0.0.1:8080", "127.0.0.1:0")
                .replace("http://127.0.0.1:3000", backend.url());
        gateway = new RunningGateway(Files.writeString(dir.resolve(example), text), Map.of());
        assertThat(gateway.diagnostics()).doesNotContain("configuration_warning");
    }

    private void hold(int requests, String path, String... headers) throws IOException {
        for (int request = 0; request < requests; request++) {
            holders.add(gateway.connect().request("GET", path + "?hold", headers));
            Await.until("the backend has the request", () -> held.size() == holders.size());
        }
    }

    private void answerHeld() throws IOException {
        held.forEach(request -> request.response().end());
        for (Wire holder : holders) {
            assertThat(holder.response().status()).isEqualTo(200);
            holder.close();
        }
    }

    private static long passed(int times, Supplier<Response> request) {
        return Stream.generate(request)
                .limit(times)
                .filter(answer -> answer.status() != 429)
                .count();
    }

    @Test
    void plansBelongToAccountsAndStrangersCountByAddress() throws IOException {
        start("saas-api.conf", Backend::echo);
        assertThat(passed(40, () -> gateway.get("/v1/items", "X-Api-Key: sample-free-key")))
                .isEqualTo(40);
        assertThat(passed(40, () -> gateway.get("/v1/items", "X-Api-Key: sample-free-key-2")))
                .isEqualTo(20);
        for (String client : List.of("X-Forwarded-For: 203.0.113.1", "X-Forwarded-For: 203.0.113.2")) {
            assertThat(passed(12, () -> gateway.get("/v1/items", client, "X-Api-Key: " + System.nanoTime())))
                    .isEqualTo(10);
        }
        assertThat(gateway.get("/healthz", "X-Forwarded-For: 203.0.113.1").body())
                .isEqualTo("ok");

        Response pro = gateway.get("/v1/items", "X-Api-Key: sample-pro-key", "X-Plan: staff");
        assertThat(pro.header("RateLimit-Policy")).contains("\"plan\";q=1000;w=60");
        assertThat(pro.json().getJsonObject("headers").getMap())
                .containsEntry("x-plan", "pro")
                .containsEntry("x-account", "1002");
        assertThat(gateway.get("/v1/items", "X-Account: 1002")
                        .json()
                        .getJsonObject("headers")
                        .getMap())
                .doesNotContainKey("x-account");
        assertThat(gateway.get("/v1/items", "X-Api-Key: sample-staff-key").header("RateLimit-Policy"))
                .doesNotContain("plan");
    }

    @Test
    void exportsAreForPayingAccountsTwoAtATime() throws IOException {
        start("saas-api.conf", Backend::echo);
        assertThat(gateway.get("/v1/exports", "X-Api-Key: sample-free-key").status())
                .isEqualTo(403);
        hold(2, "/v1/exports", "X-Api-Key: sample-pro-key");
        assertThat(gateway.get("/v1/exports", "X-Api-Key: sample-pro-key").status())
                .isEqualTo(429);
        assertThat(gateway.get("/v1/exports", "X-Api-Key: sample-staff-key").status())
                .isEqualTo(200);
        answerHeld();
        assertThat(gateway.get("/v1/exports", "X-Api-Key: sample-pro-key").status())
                .isEqualTo(200);
    }

    @Test
    void onlyFailedLoginsCount() throws IOException {
        start(
                "login.conf",
                request -> request.body().onSuccess(password -> {
                    boolean right = password.toString().equals("right");
                    int status = request.path().equals("/login") ? (right ? 302 : 200) : (right ? 200 : 401);
                    request.response().setStatusCode(status).end();
                }));
        for (String path : List.of("/api/login", "/login")) {
            assertThat(passed(4, () -> gateway.send("POST", path, "wrong"))).isEqualTo(4);
            assertThat(passed(7, () -> gateway.send("POST", path, "right"))).isEqualTo(7);
            assertThat(passed(3, () -> gateway.send("POST", path, "wrong"))).isEqualTo(1);
        }
        Response lockedOut = gateway.send("POST", "/login", "right");
        assertThat(lockedOut.header("Content-Type")).startsWith("text/html");
        assertThat(lockedOut.body()).contains("Too many attempts");
        assertThat(gateway.get("/login").status()).isEqualTo(200);
    }

    @Test
    void aTeamSpendsTheTokensThatRepliesReport() throws IOException {
        start(
                "llm-budget.conf",
                request -> request.body().onSuccess(body -> {
                    String usage = JsonObject.of("usage", JsonObject.of("total_tokens", 30_000))
                            .encode();
                    if (body.toString().contains("stream")) {
                        request.response()
                                .putHeader("Content-Type", "text/event-stream")
                                .setChunked(true);
                        request.response().write("data: {\"choices\": [], \"usage\": null}\n\n");
                        request.response().end("data: " + usage + "\n\ndata: [DONE]\n\n");
                    } else {
                        request.response().end(usage);
                    }
                }));
        String path = "/v1/chat/completions";
        String research = "Authorization: Bearer sample-research-key";
        String support = "Authorization: Bearer sample-support-key";
        assertThat(gateway.send("POST", path, "{}", "Authorization: Bearer guess")
                        .status())
                .isEqualTo(403);
        assertThat(passed(2, () -> gateway.send("POST", path, "{}", research))).isEqualTo(2);
        assertThat(passed(4, () -> gateway.send("POST", path, "{\"stream\": true}", research)))
                .isEqualTo(2);
        assertThat(gateway.send("POST", path, "{}", research)
                        .json()
                        .getJsonObject("error")
                        .getString("code"))
                .isEqualTo("rate_limit_exceeded");
        assertThat(gateway.get("/v1/models", research).status()).isEqualTo(200);

        hold(4, path, support);
        assertThat(gateway.send("POST", path, "{}", support).status()).isEqualTo(429);
        answerHeld();
        assertThat(gateway.send("POST", path, "{}", support).status()).isEqualTo(200);
    }

    @Test
    void suggestionsAreShedBeforeCheckoutAndComeBack() throws IOException {
        start("slow-dependency.conf", Backend::echo);
        hold(16, "/checkout");
        Await.until("suggestions are shed", () -> gateway.get("/suggestions").status() == 429);
        Await.until("checkout is shed too", () -> gateway.get("/checkout").status() == 429);
        assertThat(gateway.get("/about").status()).isEqualTo(200);
        answerHeld();
        Await.until("suggestions are back", () -> passed(3, () -> gateway.get("/suggestions")) == 3);
        assertThat(gateway.get("/checkout").status()).isEqualTo(200);
    }
}
