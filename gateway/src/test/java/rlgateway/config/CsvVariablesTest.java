package rlgateway.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import rlgateway.rules.Action;
import rlgateway.rules.Octets;
import rlgateway.rules.Template;
import rlgateway.rules.settings.Configuration;

class CsvVariablesTest {
    private static final String CONFIGURATION = """
            variables.account { by = "$http_key", file = "keys.csv", column = account }
            variables.plan { by = "$http_key", file = "./keys.csv", column = plan, default = none }
            locations = [ { respond.body = "$account/$plan" } ]
            """;

    @TempDir
    Path folder;

    private List<String> lookUp(byte[] csv, String... keys) throws Exception {
        Files.write(folder.resolve("keys.csv"), csv);
        Configuration configuration = TestConfigs.load(folder, CONFIGURATION);
        Template body = ((Action.Respond)
                        configuration.locations().inOrder().get(0).action())
                .reply()
                .body();
        List<String> found = new ArrayList<>();
        for (String key : keys) {
            found.add(body.render(TestConfigs.request(configuration, "GET", "/", "Key: " + Octets.fromText(key))));
        }
        return found;
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "key,account,plan\nk1,Zoë,pro\nk2,bob,\n",
                "key;account;plan\r\nk1;Zoë;pro\r\nk2;bob;\r\n",
                "key\taccount\tplan\rk1\tZoë\tpro\rk2\tbob\t",
                "\uFEFF\"API Key\",\"PLAN\",\" Account \"\n\"k1\",\"pro\",\"Zoë\"\n\"k2\",\"\",\"bob\"\n",
                "sep=;\nkey;account;plan\nk1;Zoë;pro\nk2;bob;\n",
                "Keys, as of March;;\n;;\nkey;account;plan\n\nk1;Zoë;pro\n;;\nk2;bob;\n;;\n",
                "Account\nkey,account,plan\nk1,Zoë,pro\nk2,bob,\n",
                ",key,account,plan,,\n,k1,Zoë,pro,,\n,k2,bob,,,\n",
                "key, account, plan, note\nk1 , \"Zoë\", pro, \"two\nlines; a, b\"\nk2, bob, ,\n"
            })
    void readsWhatSpreadsheetsSave(String csv) throws Exception {
        assertThat(lookUp(csv.getBytes(UTF_8), "k1", "k2", "K1", "key", ""))
                .containsExactly("Zoë/pro", "bob/none", "/none", "/none", "/none");
    }

    @Test
    void readsUnicodeTextAsExcelSavesIt() throws Exception {
        assertThat(lookUp("key\taccount\tplan\r\nclé\tann\tpro\r\n".getBytes(StandardCharsets.UTF_16), "clé"))
                .containsExactly("ann/pro");
    }

    @Test
    void aDigestStandsForItsKeyAndIsNoKeyItself() throws Exception {
        String digest = "sha256:BA7816BF8F01CFEA414140DE5DAE2223B00361A396177A9CB410FF61F20015AD";

        assertThat(lookUp(("key,account,plan\n" + digest + ",ann,pro\n").getBytes(UTF_8), "abc", digest))
                .containsExactly("ann/pro", "/none");
    }

    @Test
    void eachWrongRowIsNamedOnceByItsLineAlone() {
        String csv = """
                key,account,plan
                SECRET,ann,pro
                SECRET,bob,pro
                SECRET2,carl
                SECRET3,dora,pro,extra
                ,emil,pro
                sha256:SECRET,fay,pro
                1.23457E+15,gil,pro
                SECRET4,Zoë,pro
                """;

        InvalidConfiguration failure =
                catchThrowableOfType(InvalidConfiguration.class, () -> lookUp(csv.getBytes(ISO_8859_1)));

        assertThat(failure.problems()).extracting(Problem::line).containsExactly(3, 4, 5, 6, 7, 8, 9);
        assertThat(failure.getMessage())
                .contains("keys.csv:3: variables.account.file: the first cell repeats that of line 2")
                .contains("keys.csv:4: variables.account.file: the row has 2 cells and the header has 3")
                .doesNotContain("SECRET");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "'SECRET,ann,pro'|has no column named account",
                "''|has no column named account",
                "'key,account,plan,Plan'|has two columns named plan",
                "'key,account,plan\nSECRET,ann,\"pro\nSECRET2,bob,pro\n'|a quote that is not closed"
            })
    void filesThatCannotBeReadOneWayAreRefused(String csv, String message) {
        assertThatThrownBy(() -> lookUp(csv.getBytes(UTF_8)))
                .hasMessageContaining(message)
                .hasMessageNotContaining("SECRET");
    }

    @Test
    void findsEveryRowOfALongFile() throws Exception {
        String csv = IntStream.range(0, 100_000)
                .mapToObj(row -> "k" + row + ",a" + row + ",p\n")
                .collect(Collectors.joining("", "key,account,plan\n", ""));

        assertThat(lookUp(csv.getBytes(UTF_8), "k0", "k65536", "k99999", "k100000"))
                .containsExactly("a0/p", "a65536/p", "a99999/p", "/none");
    }
}
