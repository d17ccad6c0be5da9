package rlgateway.config;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import rlgateway.client.key.ApiKey;
import rlgateway.client.key.Auth;
import rlgateway.client.key.Dialect;
import rlgateway.rules.token.TestIssuer;
import rlgateway.testing.Tool;

/** Holds the manual and the examples to what the loader really reads. */
class ManualExamplesTest {
    private static final Path PROJECT = Path.of("..");
    private static final Pattern BLOCK = Pattern.compile("```hocon\n(.*?)```", Pattern.DOTALL);
    private static final Pattern ROW = Pattern.compile("\\| (`[^|]+`) \\| (?:`([^`]+)` |required )?\\|.*");

    /** Opens every block, so that each reader asks for its settings. */
    private static final String EVERY_BLOCK = """
            listen { tls {} }, jwt {}, buckets.a {}, trackers.a {}, guards.a {}, variables.a.file = x
            upstreams.a.health {}
            locations = [ { respond {}, cors {} } ]
            """;

    private static final List<String> EVERY_ENGINE = List.of(
            "engine { type = redis, url = x, cluster = false, tls.client {} }",
            "engine { type = redis, sentinels = x }",
            "engine { type = ratelimitly, policy { type = custom, gap.type = linear } }",
            "engine { type = ratelimitly, policy { type = custom, gap.type = exponential } }");

    @TempDir
    static Path folder;

    private static String key;

    @BeforeAll
    static void writeTheFilesThatExamplesName() throws Exception {
        key = ApiKey.synthetic(Auth.AES, Dialect.CURRENT_1, 1);
        Tool.makeCertificate(folder);
        Files.copy(folder.resolve("site.pem"), folder.resolve("ca.pem"));
        Files.writeString(folder.resolve("keys.json"), TestIssuer.jwks(new TestIssuer("ES256", "a")));
        Files.writeString(folder.resolve("keys.csv"), "key,account,plan\nk,1,pro\n");
        Files.writeString(folder.resolve("rl.key"), key);
        Files.writeString(folder.resolve("redis.password"), "password\n");
    }

    private static List<Path> filesIn(String directory, String ending) throws IOException {
        try (Stream<Path> files = Files.list(PROJECT.resolve(directory))) {
            return files.filter(file -> file.toString().endsWith(ending))
                    .sorted()
                    .toList();
        }
    }

    @TestFactory
    List<DynamicTest> everyBlockInTheManualLoads() throws IOException {
        List<Path> pages = new ArrayList<>(filesIn("runbook", ".md"));
        pages.addAll(filesIn(".", "README.md"));
        List<DynamicTest> tests = new ArrayList<>();
        for (Path page : pages) {
            BLOCK.matcher(Files.readString(page))
                    .results()
                    .forEach(block ->
                            tests.add(DynamicTest.dynamicTest(page.toString(), () -> load(page, block.group(1)))));
        }
        assertThat(tests).isNotEmpty();
        return tests;
    }

    private static void load(Path page, String hocon) throws Exception {
        Map<String, String> environment = new HashMap<>();
        Pattern.compile("\\$\\{([A-Z_]+)}")
                .matcher(hocon)
                .results()
                .forEach(name -> environment.put(name.group(1), "value"));
        environment.put("RATELIMITLY_AUTH_KEY", key);
        Path file = Files.writeString(folder.resolve(page.getFileName() + ".conf"), hocon);
        assertThat(ConfigLoader.load(file, environment)
                        .configuration()
                        .locations()
                        .inOrder())
                .isNotEmpty();
    }

    @Test
    void everyExampleLoadsWithoutAWarning() throws Exception {
        assertThat(filesIn("conf", ".conf")).isNotEmpty();
        for (Path example : filesIn("conf", ".conf")) {
            assertThat(ConfigLoader.load(example, Map.of()).warnings()).isEmpty();
        }
    }

    @Test
    void aKeyMustBelongToItsCertificate(@TempDir Path other) throws Exception {
        String listener =
                "locations = [ { respond {} } ]\nlisten { address = \"127.0.0.1:0\", tls { cert = \"%s\", key = site.key } }";
        Tool.makeCertificate(other);

        assertThat(TestConfigs.load(other, listener.formatted("site.pem"))
                        .listeners()
                        .get(0)
                        .certificates())
                .hasSize(1);
        assertThatThrownBy(() -> TestConfigs.load(other, listener.formatted(folder.resolve("site.pem"))))
                .hasMessageContaining("listen.tls.key: does not belong to the first certificate");
    }

    @Test
    void theReferenceHasEverySettingWithItsDefault() throws Exception {
        Map<String, String> documented = new TreeMap<>();
        String prefix = "";
        for (String line : Files.readAllLines(PROJECT.resolve("runbook/configuration.md"))) {
            prefix = line.equals("## Locations") ? "locations." : line.startsWith("## ") ? "" : prefix;
            Matcher row = ROW.matcher(line);
            if (row.matches()) {
                for (String name : row.group(1).replace("`", "").split(", ", -1)) {
                    documented.put(prefix + name.replace("NAME", "*"), requireNonNullElse(row.group(2), ""));
                }
            }
        }

        assertThat(documented).containsExactlyInAnyOrderEntriesOf(realSettings());
    }

    private static Map<String, String> realSettings() throws Exception {
        TreeMap<String, String> settings = new TreeMap<>();
        for (String engine : EVERY_ENGINE) {
            Reading reading = new Reading(Map.of());
            Section root =
                    HoconFiles.read(Files.writeString(folder.resolve("all.conf"), EVERY_BLOCK + engine), reading);
            assertThatThrownBy(() -> ConfigLoader.build(root)).isInstanceOf(InvalidConfiguration.class);
            reading.settings()
                    .forEach((name, fallback) -> settings.merge(
                            name.replaceFirst("^defaults", "locations"),
                            fallback,
                            (one, other) -> one.isEmpty() ? other : one));
        }
        // A block is documented by its settings.
        Set<String> names = Set.copyOf(settings.keySet());
        settings.entrySet()
                .removeIf(setting -> setting.getValue().isEmpty()
                        && names.stream().anyMatch(name -> name.startsWith(setting.getKey() + ".")));
        return settings;
    }
}
