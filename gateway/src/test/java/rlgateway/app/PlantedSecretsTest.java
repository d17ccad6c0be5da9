package rlgateway.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import rlgateway.config.ConfigLoader;
import rlgateway.config.InvalidConfiguration;
import rlgateway.engine.redis.RedisServer;
import rlgateway.responder.Responder;
import rlgateway.rules.token.TestIssuer;
import rlgateway.testing.AdminClient;
import rlgateway.testing.Await;
import rlgateway.testing.RunningGateway;
import rlgateway.testing.Tool;

/** Plants every kind of secret, and searches every output for any piece of one. */
class PlantedSecretsTest {
    private static final int PIECE = 10;
    private static final int CLOSED_PORT = RedisServer.freePort();
    private static final String PASSWORD = "pw7q2m9zk4x8v3hd6b";
    private static final String ADMIN_TOKEN = "at5n8c2wj7r4y9fk3s";
    private static final String API_KEY = "ak3g6t9pd2u5z8mq4e7xw";
    private static final String STRANGERS_KEY = "sk8b4h7nv2c9j5wr3y6ut";
    private static final String SIGNING_SECRET = "js2f9k4qx7m3d8zt5w6hb1vn0cy4rg7e";
    private static final List<String> SECRET_FILES =
            List.of("rl.key", "redis.password", "keys.csv", "keys.json", "site.key");

    private static final String TLS = """
            listen = ["127.0.0.1:0", { address = "127.0.0.1:0", tls = [{ cert = "site.pem", key = "site.key" }] }]
            """;

    @TempDir
    static Path folder;

    private static final Set<String> pieces = new HashSet<>();
    private static final List<String> tokens = new ArrayList<>();
    private static Responder responder;
    private static RedisServer redis;

    private final List<String> outputs = new ArrayList<>();

    @BeforeAll
    static void plant() throws Exception {
        responder = Responder.start();
        redis = RedisServer.start("requirepass " + PASSWORD);
        Tool.makeCertificate(folder);
        String signingKey = Base64.getUrlEncoder().withoutPadding().encodeToString(SIGNING_SECRET.getBytes(UTF_8));
        Files.writeString(folder.resolve("rl.key"), responder.keyText());
        Files.writeString(folder.resolve("redis.password"), PASSWORD);
        Files.writeString(folder.resolve("keys.csv"), "key,plan\n" + API_KEY + ",pro\n");
        Files.writeString(
                folder.resolve("keys.json"),
                "{\"keys\": [{\"kty\": \"oct\", \"alg\": \"HS256\", \"kid\": \"one\", \"k\": \"" + signingKey
                        + "\"}]}");
        tokens.add(TestIssuer.hmacToken(SIGNING_SECRET.getBytes(UTF_8), "one", TestIssuer.claims("ann")));
        tokens.add(new TestIssuer("ES256", "other").token(TestIssuer.claims("bob")));

        List<String> secrets =
                new ArrayList<>(List.of(PASSWORD, ADMIN_TOKEN, API_KEY, STRANGERS_KEY, SIGNING_SECRET, signingKey));
        // The key's first characters are its prefix and ID.
        secrets.add(responder.keyText().substring(25));
        secrets.add(Files.readAllLines(folder.resolve("site.key")).get(2));
        tokens.forEach(token -> secrets.add(token.substring(token.lastIndexOf('.'))));
        for (String secret : secrets) {
            for (int at = 0; at + PIECE <= secret.length(); at++) {
                pieces.add(secret.substring(at, at + PIECE));
            }
        }
    }

    @AfterAll
    static void stop() {
        responder.close();
        redis.close();
    }

    @AfterEach
    void search() {
        assertThat(outputs).isNotEmpty();
        assertThat(outputs.stream().flatMap(String::lines).distinct().filter(PlantedSecretsTest::leaks))
                .isEmpty();
    }

    private static boolean leaks(String line) {
        for (int at = 0; at + PIECE <= line.length(); at++) {
            if (pieces.contains(line.substring(at, at + PIECE))) {
                return true;
            }
        }
        return false;
    }

    private static String engine(String kind) {
        String ratelimitly = """
                resolver.servers = ["127.0.0.1:%d"]
                engine { type = ratelimitly, tenant = "%s", policy.unit = 650ms
                """.formatted(responder.dns().address().getPort(), responder.tenant());
        String onRedis = "engine { type = redis, timeout = 9s, url = \"redis://%s127.0.0.1:" + redis.port() + "\"\n";
        return switch (kind) {
            case "key" -> ratelimitly + "key = \"" + responder.keyText() + "\" }\n";
            case "key-file" -> ratelimitly + "key-file = \"rl.key\" }\n";
            case "url" -> onRedis.formatted("default:" + PASSWORD + "@") + "}\n";
            case "wrong-password" -> onRedis.formatted(":" + STRANGERS_KEY + "@") + "}\n";
            case "password" -> onRedis.formatted("") + "password = \"" + PASSWORD + "\" }\n";
            default -> onRedis.formatted("") + "password-file = \"redis.password\" }\n";
        };
    }

    private static String configuration(String engine) {
        return engine(engine) + """
                admin { listen = "127.0.0.1:0", token = "%s" }
                workers = 2
                log-level = debug
                jwt { jwks-file = "keys.json", issuer = "%s", audience = api }
                variables.plan { by = "$http_x_api_key", file = "keys.csv", column = plan, default = free }
                variables.staff { by = "$http_x_api_key", cases { "%3$s" = yes }, default = no }
                buckets {
                  by-key { key = "$http_x_api_key $staff", rate { by = "$plan", cases { pro = "2/h" }, default = "1/h" } }
                  by-token { key = "$bearer_token", rate = "3/h" }
                  by-cookie { key = "$cookie_session", rate = "1/h", shadow = true }
                }
                defaults { buckets = [by-key, by-token, by-cookie], fail = local }
                locations = [
                  { path = "/private", auth = jwt, respond {} }
                  { upstream = "http://127.0.0.1:%5$d", request-headers { Authorization = "Bearer %4$s" } }
                ]
                """.formatted(ADMIN_TOKEN, TestIssuer.ISSUER, API_KEY, SIGNING_SECRET, CLOSED_PORT);
    }

    /** A sound configuration that reads this file. */
    private static String naming(String file) {
        return configuration(file.equals("rl.key") ? "key-file" : "password-file")
                + (file.equals("site.key") ? TLS : "");
    }

    @ParameterizedTest
    @ValueSource(strings = {"key", "url", "wrong-password"})
    void aGatewayAtWorkAndItsCommandsShowNone(String engine) throws Exception {
        Path file = Files.writeString(folder.resolve("gateway.conf"), configuration(engine) + TLS);
        RunningGateway gateway = new RunningGateway(file, Map.of());
        try (gateway) {
            for (String key : List.of(API_KEY, STRANGERS_KEY)) {
                for (String token : tokens) {
                    String[] headers = {"X-Api-Key: " + key, "Authorization: Bearer " + token, "Cookie: session=" + key
                    };
                    for (String path : List.of("/", "/private", "/", "/%zz")) {
                        var response = gateway.get(path, headers);
                        outputs.add(response.headers() + response.body());
                    }
                    String[] explain = {
                        "explain",
                        file.toString(),
                        "GET",
                        "/private",
                        "-H",
                        headers[0],
                        "-H",
                        headers[1],
                        "-H",
                        headers[2],
                        "--json"
                    };
                    assertThat(command(explain)).contains("private");
                    command(Arrays.copyOf(explain, explain.length - 1));
                }
                outputs.add(gateway.get("/", "X-Api-Key: " + key, "X-Api-Key: other")
                        .body());
                outputs.add(gateway.get("/", "Bad Name " + key).body());
            }
            assertThat(String.join("", outputs)).contains("violated-policies");
            askTheAdminPort(AdminClient.of(gateway));
            outputs.add(gateway.gateway().configuration().engine().toString());
        }
        assertThat(gateway.logLines()).hasSize(20);
        outputs.addAll(gateway.logLines());
        outputs.add(gateway.diagnostics());

        Path log = Files.writeString(folder.resolve("access.log"), """
                {"time_iso8601":"2026-03-09T14:05:09Z","remote_addr":"192.0.2.1","request_method":"GET",\
                "request_uri":"/","status":200,"http_x_api_key":"%s","http_authorization":"Bearer %s"}
                """.formatted(API_KEY, tokens.get(0))
                .repeat(5));
        assertThat(command("replay", file.toString(), log.toString(), "--json")).contains("by-key");
        command("replay", file.toString(), log.toString());
        command("check", file.toString());
        assertThat(command("probe", file.toString())).contains("engine");
    }

    private void askTheAdminPort(AdminClient admin) {
        Await.until(
                "the status shows denied keys", () -> admin.status().encode().contains("sha256:"));
        for (String token : List.of(ADMIN_TOKEN, STRANGERS_KEY)) {
            String bearer = "Authorization: Bearer " + token;
            for (String page : List.of("/", "/status", "/metrics", "/warm", "/" + token)) {
                outputs.add(admin.get(page, bearer).body());
            }
            for (String target : List.of("/reload", "/reset?bucket=by-token&key=" + API_KEY, "/reset?" + API_KEY)) {
                outputs.add(admin.send("POST", target, "", bearer).body());
            }
        }
    }

    @Test
    void aSlipBesideASecretShowsNone() throws IOException {
        slipBesideEachSecret(configuration("url"));
        slipBesideEachSecret(engine("key"));
        slipBesideEachSecret(engine("password"));
    }

    private void slipBesideEachSecret(String sound) throws IOException {
        Matcher secret = Pattern.compile(
                        String.join("|", PASSWORD, ADMIN_TOKEN, API_KEY, SIGNING_SECRET, responder.keyText()))
                .matcher(sound);
        while (secret.find()) {
            for (int at : new int[] {secret.start() - 3, secret.start() - 1, secret.end(), secret.end() + 1}) {
                for (String slip : List.of("", "\"", "\n", "\\", "$", "{", "%")) {
                    load(sound.substring(0, at) + slip + sound.substring(at + 1));
                    load(sound.substring(0, at) + slip + sound.substring(at));
                }
            }
        }
    }

    @Test
    void aSecretOrItsFileInTheWrongPlaceShowsNone() throws IOException {
        for (String place : SECRET_FILES) {
            for (String file : SECRET_FILES) {
                load(naming(place).replace(place, file));
            }
        }
        load(configuration("key").replace("\nkey =", "\nkey-file ="));
        load(configuration("password").replace("password =", "password-file ="));
        load(naming("site.key")
                .replace(
                        "site.key", Files.readString(folder.resolve("site.key")).replace("\n", "\\n")));
        load(configuration("key").replace("http://", "http://user:" + PASSWORD + "@"));
        load(configuration("key").replace("jwks-file = \"keys.json\"", "jwks-url = \"http://a:" + PASSWORD + "@\""));
        Path sound = Files.writeString(folder.resolve("sound.conf"), configuration("key"));
        for (String name : SECRET_FILES) {
            String file = folder.resolve(name).toString();
            load(naming("site.key").replace("site.pem", name));
            load(configuration("key") + "include \"" + name + "\"");
            command("check", file);
            command("replay", sound.toString(), file);
            command("test", sound.toString(), file);
        }
    }

    @Test
    void aDamagedFileOfSecretsShowsNone() throws IOException {
        for (String name : SECRET_FILES) {
            String sound = Files.readString(folder.resolve(name));
            List<String> damaged = new ArrayList<>(List.of(
                    sound + "\n" + sound,
                    sound.substring(sound.indexOf('\n') + 1),
                    sound + sound.substring(sound.indexOf('\n') + 1).replace("pro", "free"),
                    sound.replace("\"", "")));
            for (int at = 0; at < sound.length(); at += 1 + sound.length() / 10) {
                damaged.add(sound.substring(0, at));
                damaged.add(sound.substring(0, at) + "\"" + sound.substring(at));
                damaged.add(sound.substring(0, at) + sound.substring(at + 1));
            }
            for (String text : damaged) {
                Files.writeString(folder.resolve("damaged"), text);
                load(naming(name).replace(name, "damaged"));
            }
        }
    }

    private void load(String hocon) throws IOException {
        try {
            ConfigLoader.load(Files.writeString(folder.resolve("broken.conf"), hocon), Map.of())
                    .warnings()
                    .forEach(warning -> outputs.add(warning.toString()));
        } catch (InvalidConfiguration invalid) {
            outputs.add(invalid.getMessage());
            invalid.warnings().forEach(warning -> outputs.add(warning.toString()));
        }
    }

    private String command(String... arguments) {
        StringWriter output = new StringWriter();
        PrintWriter writer = new PrintWriter(output, true);
        Main.commandLine().setOut(writer).setErr(writer).execute(arguments);
        outputs.add(output.toString());
        return output.toString();
    }
}
