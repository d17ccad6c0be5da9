package rlgateway.rules;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LocationsTest {
    private static final List<String> SEGMENTS = List.of("a", "b", "A", "ab");
    private static final List<String> REGEXES =
            List.of("^/a/b", "^/a/?b", "^/a/(?<x>.*)$", "^/a/b|^/b", "b$", "^/A/[ab]", "^/a/*b", "^/a/$");

    private static String nameOfMatch(Locations locations, Request request) {
        try {
            return locations.match(request).name();
        } catch (Refusal refusal) {
            return Integer.toString(refusal.status());
        }
    }

    private static Location location(String name, PathRule path, boolean restricts) {
        return Requests.location(name, new Selector(List.of(), path, false, Set.of(), List.of()), restricts);
    }

    @ParameterizedTest
    @CsvSource({
        "/login, login",
        "/public/../login, login",
        "//login, login",
        "/%6cogin, login",
        "/LOGIN/;x, login",
        "/login/x, login",
        "/loginx, rest",
        "/public/x%2Fy, public",
        "/PUBLIC, rest",
        "//public, rest",
        "/%70ublic, rest",
        "/users/7/, user",
        "/USERS/%37, user"
    })
    void leniencyWidensLimitsAndNeverExemptions(String target, String name) throws Refusal {
        Locations locations = new Locations(List.of(
                location("public", PathRule.prefix("/public"), false),
                location("login", PathRule.prefix("/login"), true),
                location("user", PathRule.regex("^/users/[0-9]+$"), true),
                location("rest", PathRule.prefix("/"), false)));

        assertThat(nameOfMatch(locations, Requests.of("GET", "h", target))).isEqualTo(name);
    }

    @Property(tries = 400, seed = "4")
    void theIndexAgreesWithAskingEachLocationInTurn(@ForAll long seed) throws Refusal {
        Random random = new Random(seed);
        List<Location> all = new ArrayList<>();
        for (int at = 0; at < 12; at++) {
            PathRule path = switch (random.nextInt(3)) {
                case 0 -> PathRule.prefix(path(random, List.of("/")));
                case 1 -> PathRule.exact(path(random, List.of("/")));
                default -> PathRule.regex(pick(random, REGEXES));
            };
            Selector selector = new Selector(
                    pick(
                            random,
                            List.of(
                                    List.of(),
                                    List.of(),
                                    List.of("x.test"),
                                    List.of("*.test", "y"),
                                    List.of("*.x.test"))),
                    path,
                    random.nextBoolean(),
                    pick(random, List.of(Set.of(), Set.of("GET"), Set.of("POST"))),
                    List.of());
            all.add(Requests.location("l" + at, selector, random.nextBoolean()));
        }
        Locations index = new Locations(all);
        for (int round = 0; round < 30; round++) {
            Request request = Requests.of(
                    pick(random, List.of("GET", "POST")),
                    pick(random, List.of("x.test", "a.x.test", "test", "y", "")),
                    path(random, List.of("/", "/", "/", "//", "/;p/", "/%2F")));
            String first = all.stream()
                    .filter(location -> location.mismatch(request) == null)
                    .map(Location::name)
                    .findFirst()
                    .orElse("404");

            assertThat(nameOfMatch(index, request)).as(request.target().sent()).isEqualTo(first);
        }
    }

    private static String path(Random random, List<String> separators) {
        StringBuilder path = new StringBuilder();
        for (int left = random.nextInt(4); left > 0; left--) {
            path.append(pick(random, separators)).append(pick(random, SEGMENTS));
        }
        return path.isEmpty() || random.nextInt(4) == 0 ? path + "/" : path.toString();
    }

    private static <T> T pick(Random random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
