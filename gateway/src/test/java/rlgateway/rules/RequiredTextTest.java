package rlgateway.rules;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.re2j.PatternSyntaxException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RequiredTextTest {
    private static final String[] REGEX_PARTS = ("a a b b k S / / 1 , - \\. \\/ \\| \\( \\[ \\\\ \\d \\b \\x61 \\141"
                    + " \\Qa\\E \\pL . ? * + {0} {0,1} {2} { } ( ) (?: (?i) (?i: (a|b) | [ ] [^ [ab] []a] [^]a] [(] [|]"
                    + " [[:alpha:]] [\\]a] ^ $ \u017f \u212a")
            .split(" ", -1);
    private static final String[] PATH_PARTS = "a a a b b A k s / 1 , - ] { } ( %7C %C5%BF %E2%84%AA".split(" ", -1);

    @Test
    void findsThePlainPartsOfUsualRegexes() {
        assertThat(RequiredText.of("^/api/v[0-9]+/(?<id>\\d+|me)/Reports?\\.json$")
                        .pieces())
                .containsExactly("/report", "/api/v", ".json");
        assertThat(RequiredText.of("(?i)/ab{0,2}/cd/").pieces()).containsExactly("/cd", "/a");
        assertThat(RequiredText.of("/login|/signin").pieces()).isEmpty();
    }

    @Test
    void neverRulesOutAPathThatTheRegexTakes() throws Refusal {
        Random random = new Random(8);
        int ruledOut = 0;
        int taken = 0;
        for (int round = 0; round < 30_000; round++) {
            PathRule.Regex regex;
            try {
                regex = PathRule.regex(draw(random, REGEX_PARTS));
            } catch (PatternSyntaxException notARegex) {
                continue;
            }
            var unaided =
                    new PathRule.Regex(regex.text(), regex.sameCase(), regex.anyCase(), new RequiredText(List.of()));
            for (int paths = 0; paths < 20; paths++) {
                Target target = Target.parse("/" + draw(random, PATH_PARTS));
                boolean caseSensitive = random.nextBoolean();
                boolean matches = unaided.matches(target, caseSensitive);
                assertThat(regex.matches(target, caseSensitive))
                        .as("%s on %s", regex.text(), target.sent())
                        .isEqualTo(matches);
                taken += matches && !regex.required().pieces().isEmpty() ? 1 : 0;
                ruledOut += regex.required().mayBeIn(target) ? 0 : 1;
            }
        }
        assertThat(List.of(taken, ruledOut)).allMatch(count -> count > 1000);
    }

    private static String draw(Random random, String[] parts) {
        StringBuilder text = new StringBuilder();
        random.ints(1 + random.nextInt(5), 0, parts.length).forEach(at -> text.append(parts[at]));
        return text.toString();
    }
}
