package rlgateway.rules;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TargetTest {
    @ParameterizedTest
    @CsvSource({
        "/public/../login, /login, /login",
        "/a/./b/.., /a, /a/",
        "//login/, /login, //login/",
        "/%6cogin?x=%2e, /login, /%6cogin?x=%2e",
        "/LOGIN;a=1, /login, /LOGIN;a=1",
        "/projects/a%2Fb, /projects/a/b, /projects/a%2Fb",
        "/a%5Cb, /a/b, /a%5Cb",
        "/a;x%2Fy/b, /a/b, /a;x%2Fy/b",
        "/%C5%BFecret, /secret, /%C5%BFecret",
        "/.well-known/..., /.well-known/..., /.well-known/...",
        "HTTP://example.test?q, /, /?q"
    })
    void matchesOneSpellingAndForwardsTheOneSent(String sent, String matched, String forwarded) throws Refusal {
        Target target = Target.parse(sent);

        assertThat(target.foldedPath()).isEqualTo(matched);
        assertThat(target.forwarded()).isEqualTo(forwarded);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/public/%2e%2e/login", "/a/.%2E/b", "/a/..%2fb", "/a/..%5cb", "/a/..;/b", "/a/%2e", "/..", "/a/../..",
                "/a\\b", "/a#b", "/a%00", "/a%2", "/a%zz", "/a b", "login", ""
            })
    void refusesWhatBackendsDisagreeOn(String sent) {
        assertThat(catchThrowableOfType(Refusal.class, () -> Target.parse(sent)).status())
                .isEqualTo(400);
    }

    @ParameterizedTest
    @CsvSource({"/api, /", "/api/, /", "/API/x%2Fy?q, /x%2Fy?q", "//api;v=1//x, //x", "/api%2Fx/y, /x/y", "/%61pi/x, /x"
    })
    void stripsAPrefixInAnySpelling(String sent, String forwarded) throws Refusal {
        assertThat(Target.parse(sent).forwardedWithout(PathRule.prefix("/api"))).isEqualTo(forwarded);
    }

    @Provide
    Arbitrary<String> paths() {
        return Arbitraries.of(
                        "/",
                        "/",
                        "/",
                        "a",
                        "B",
                        "%61",
                        ".",
                        "..",
                        "%2e",
                        "%2F",
                        "%5C",
                        ";",
                        "%3B",
                        "%25",
                        "\u00c3\u00a9")
                .list()
                .ofMaxSize(9)
                .map(parts -> "/" + String.join("", parts));
    }

    @Property(tries = 3000, seed = "1")
    void whatIsForwardedIsWhatWasMatched(@ForAll("paths") String sent) throws Refusal {
        Target target;
        try {
            target = Target.parse(sent);
        } catch (Refusal refusal) {
            assertThat(Octets.unescape(sent)).contains(".");
            return;
        }
        List<String> segments = segments(target.path());

        assertThat(Target.parse(target.forwarded()).path()).isEqualTo(target.path());
        assertThat(segments).doesNotContain(".", "..");
        for (int count = 0; count <= segments.size(); count++) {
            assertThat(segments(Target.parse(PathSpelling.dropSegments(target.rawPath(), count))
                            .path()))
                    .isEqualTo(segments.subList(count, segments.size()));
        }
    }

    private static List<String> segments(String path) {
        return Stream.of(path.split("/", -1))
                .filter(segment -> !segment.isEmpty())
                .toList();
    }

    @Property(tries = 500, seed = "2")
    void textKeepsEveryOctet(@ForAll byte[] bytes) {
        assertThat(Octets.bytes(Octets.toText(new String(bytes, ISO_8859_1)))).isEqualTo(bytes);
    }
}
