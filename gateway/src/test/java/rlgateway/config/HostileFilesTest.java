package rlgateway.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files that are huge, deep or damaged end in a configuration or in located errors, never in anything else. */
class HostileFilesTest {
    private static final String VALID = """
            limit = "5/min"
            admin { listen = "127.0.0.1:0", token = "SECRET" }  # a comment
            variables.plan { by = "$http_key", cases { "~^p" = pro, a.b = free } }
            buckets.a { key = "$remote_addr", rate { by = "$plan", cases { pro = off }, default = ${limit} } }
            trackers.t { ttl = 1s }
            guards.g { tracker = t, threshold = 1s }
            locations = [ { regex = "^/(?<x>a)", respond { body = \"""$x\""" }, cors.origins = "*" } ]
            locations += { upstream = "http://[::1]:1", buckets = [a], guards = g, reports = t, host = "a.test" }
            """;
    private static final String PUNCTUATION = "{}[]\"$,:=+.#/\\\n ?~0a\u0000\u00e9";

    @TempDir
    Path folder;

    private String errorOf(String hocon) {
        return catchThrowableOfType(InvalidConfiguration.class, () -> TestConfigs.load(folder, hocon))
                .getMessage();
    }

    @Test
    void deepNestingIsRefused() {
        assertThat(errorOf("a { ".repeat(100_000))).contains("nest more than 32 deep");
        assertThat(errorOf("a = " + "[".repeat(100_000))).contains("nest more than 32 deep");
        assertThat(errorOf("a.".repeat(100_000) + "a = 1")).contains("nest more than 32 deep");
    }

    @Test
    void substitutionsThatDoubleAreRefused() {
        String chain = IntStream.range(0, 60)
                .mapToObj(at -> "a" + (at + 1) + " = ${a" + at + "}${a" + at + "}\n")
                .collect(Collectors.joining());

        assertThat(errorOf("a0 = xx\n" + chain)).contains("larger than 64 MiB");
        assertThat(errorOf("a = xx\n" + "a = ${a}${a}\n".repeat(60))).contains("larger than 16 MiB");
    }

    @Test
    void filesThatAreNoConfigurationAreRefused() throws IOException {
        Files.write(folder.resolve("wide.conf"), "listen = x".getBytes(java.nio.charset.StandardCharsets.UTF_16));

        assertThat(errorOf("#".repeat(TextFiles.MOST_BYTES + 1))).contains("larger than 16 MiB");
        assertThat(errorOf("include \"wide.conf\"")).contains("is not UTF-8 text");
        assertThat(errorOf("include \".\"")).contains("cannot be read");
        assertThatThrownBy(() -> ConfigLoader.load(folder.resolve("absent.conf"), Map.of()))
                .hasMessage(folder.resolve("absent.conf") + ": the file does not exist; check the path");
    }

    @Test
    void tenThousandLocationsLoadAndTheLastHiddenOneIsFound() {
        String locations = IntStream.range(0, 10_000)
                .mapToObj(at -> "{ host = h" + at % 100 + ".test, path = \"/p" + at + "\" }\n")
                .collect(Collectors.joining());

        assertThat(errorOf(
                        "defaults.respond {}\nlocations = [\n" + locations + "{ host = h1.test, exact = \"/p1/x\" } ]"))
                .hasLineCount(1)
                .contains("gateway.conf:10003: locations: no request reaches", "gateway.conf:4 takes");
    }

    @Test
    void theFileThatTheNextTestDamagesIsValid() throws Exception {
        assertThat(TestConfigs.load(folder, VALID).locations().inOrder()).hasSize(2);
    }

    @Property(tries = 1500, seed = "7")
    void damageGivesErrorsWithoutTheSecret(
            @ForAll @IntRange(max = 1_000_000) int seed, @ForAll @IntRange(min = 1, max = 3) int edits)
            throws IOException {
        Random random = new Random(seed);
        StringBuilder text = new StringBuilder(VALID);
        for (int edit = 0; edit < edits; edit++) {
            int at = random.nextInt(text.length());
            char letter = PUNCTUATION.charAt(random.nextInt(PUNCTUATION.length()));
            text.replace(at, at + random.nextInt(3), random.nextBoolean() ? "" : String.valueOf(letter));
        }
        Path file = Files.writeString(Files.createTempFile("damaged", ".conf"), text);
        try {
            assertThat(ConfigLoader.load(file, Map.of())
                            .configuration()
                            .locations()
                            .inOrder())
                    .isNotEmpty();
        } catch (InvalidConfiguration e) {
            assertThat(e.problems()).isNotEmpty().allMatch(problem -> problem.line() > 0);
            if (text.indexOf("token = \"SECRET\"") >= 0) {
                assertThat(e.getMessage()).doesNotContain("SECRET");
            }
        } finally {
            Files.delete(file);
        }
    }
}
