package rlgateway.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import rlgateway.config.ConfigLoader;
import rlgateway.config.InvalidConfiguration;
import rlgateway.rules.Rate;
import rlgateway.rules.TemplateSyntax;

/** The parsers of what operators write. */
class ConfigurationFuzz {
    @TempDir
    static Path folder;

    /** A rate that is accepted means the same when it is printed and read again. */
    @FuzzTest
    void rates(byte[] input) throws InvalidConfiguration {
        Rate rate;
        try {
            rate = rateOf(new String(input, UTF_8));
        } catch (InvalidConfiguration invalid) {
            assertThat(invalid.getMessage()).startsWith("--rate: ").contains("; ");
            return;
        }
        if (rate != null) {
            assertThat(rate.limit()).isPositive();
            assertThat(rateOf(rate.toString())).isEqualTo(rate);
        }
    }

    private static Rate rateOf(String text) throws InvalidConfiguration {
        return ConfigLoader.fromFlags("http://127.0.0.1:1", text, null)
                .configuration()
                .buckets()
                .get("per-ip")
                .rate()
                .values()
                .findFirst()
                .orElseThrow()
                .orElse(null);
    }

    @FuzzTest
    void templates(byte[] input) {
        TemplateSyntax syntax;
        try {
            syntax = TemplateSyntax.parse(new String(input, UTF_8));
        } catch (IllegalArgumentException refusal) {
            assertThat(refusal.getMessage()).contains("; write ");
            return;
        }
        StringBuilder spelt = new StringBuilder(syntax.literals().get(0).replace("$", "$$"));
        for (int at = 0; at < syntax.names().size(); at++) {
            spelt.append("${").append(syntax.names().get(at)).append('}');
            spelt.append(syntax.literals().get(at + 1).replace("$", "$$"));
        }
        assertThat(TemplateSyntax.parse(spelt.toString())).isEqualTo(syntax);
    }

    @FuzzTest
    void configurations(byte[] input) throws IOException {
        loadsOrSaysWhere(Files.write(folder.resolve("gateway.conf"), input));
    }

    @FuzzTest
    void keyTables(byte[] input) throws IOException {
        Files.write(folder.resolve("keys.csv"), input);
        loadsOrSaysWhere(Files.writeString(folder.resolve("table.conf"), """
                variables.plan { by = "$http_key", file = "keys.csv", column = plan }
                locations = [ { respond.body = "$plan" } ]
                """));
    }

    private static void loadsOrSaysWhere(Path file) {
        try {
            assertThat(ConfigLoader.load(file, Map.of())
                            .configuration()
                            .locations()
                            .inOrder())
                    .isNotEmpty();
        } catch (InvalidConfiguration invalid) {
            assertThat(invalid.problems()).isNotEmpty().allSatisfy(problem -> {
                assertThat(problem.text()).isNotBlank();
                assertThat(problem.toString()).doesNotContain("\n");
            });
        }
    }
}
