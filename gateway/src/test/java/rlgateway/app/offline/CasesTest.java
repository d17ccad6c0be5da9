package rlgateway.app.offline;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CasesTest {
    private static final String RULES = """
            engine { type = redis, url = "redis://127.0.0.1:1" }
            buckets {
              all { key = all, rate = "10/h" }
              special { key = all, rate = "3/h" }
              header { key = "$http_k", rate = "1/min" }
              patient { key = all, rate = "1/s", wait = 2s }
            }
            defaults { upstream = "http://127.0.0.1:1", fail = open }
            locations = [
              { path = "/special", buckets = [all, special], fail = close, fail-status = 503 }
              { path = "/header", buckets = header }
              { path = "/patient", buckets = patient }
              { path = "/", buckets = all }
            ]
            """;

    @TempDir
    Path folder;

    private Run test(String cases) throws IOException {
        return Run.of(
                "test",
                Files.writeString(folder.resolve("g.conf"), RULES),
                Files.writeString(folder.resolve("g.cases"), cases));
    }

    @ParameterizedTest
    @ValueSource(strings = {"demo", "minimal", "login", "saas-api", "llm-budget", "slow-dependency"})
    void theExamplesPassTheirCases(String example) {
        Run run = Run.of("test", "../conf/" + example + ".conf", "../conf/" + example + ".cases");

        assertThat(run.out() + run.err()).endsWith(" passed, 0 failed\n");
        assertThat(run.status()).isZero();
    }

    @Test
    void casesCoverDenialsKeysWaitingAndOutages() throws IOException {
        Run run = test("\uFEFF" + """
                case a denial spends nothing
                  3x GET /special => allow
                  2x GET /special => deny by=special
                  7x GET /other => allow
                  GET /other => deny by=all
                Case: a missing header counts by address
                  get /header from=192.0.2.1 => ALLOW
                  GET /header from=192.0.2.2 => allow
                  GET /header from=192.0.2.1 => deny
                  GET /header 'K: 1' "K: 2" => refuse status=400
                case waiting
                  GET /patient => allow waited=0s
                  400ms GET /patient => allow waited=600ms
                case an outage
                  engine down
                  GET /special => deny status=503 outcome=fail-close
                  20x GET / => allow outcome=fail-open
                  5s engine up
                  GET / => allow outcome=allowed
                """.replace("\n", "\r\n"));

        assertThat(run.out()).endsWith("4 passed, 0 failed\n");
    }

    @Test
    void aFailureShowsTheLineAndTheDifference() throws IOException {
        Run run = test("case too many\n5x GET /special every=1s => allow\n");

        assertThat(run.status()).isEqualTo(1);
        assertThat(run.out())
                .containsSubsequence(
                        "FAIL  too many",
                        "g.cases:2: GET /special at 3s, request 4 of 5 (2 differ)",
                        "expected  allow",
                        "got       deny status=429 by=special retry-after=3599",
                        "0 passed, 1 failed");
    }

    @Test
    void everyWrongLineIsNamedAndNothingRuns() throws IOException {
        Run run = test("""
                GET /
                5 GET / => allow
                GET / form=192.0.2.1 => allow
                GET / K: SECRET => allow
                GET / => 200
                2s GET / => deny by=specal
                1s GET / => allow
                """);

        assertThat(run.status()).isEqualTo(1);
        assertThat(run.out()).isEmpty();
        assertThat(run.err().lines().filter(line -> line.contains("g.cases:"))).hasSize(7);
        assertThat(run.err())
                .contains("did you mean from?", "did you mean special?")
                .doesNotContain("SECRET");
        assertThat(test("# nothing yet\n").status()).isEqualTo(1);
    }
}
