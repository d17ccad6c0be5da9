package rlgateway.app;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the packages to their layers. The Ratelimitly client library may be imported anywhere. */
class ImportDirectionsTest {
    private static final Path SOURCES = Path.of("src/main/java/rlgateway");
    private static final Pattern OWN_NAME = Pattern.compile("\\brlgateway\\.([a-z]+(\\.[a-z]+)*)\\.[A-Z]");

    private static final Map<String, List<String>> MAY_IMPORT = Map.of(
            "rules", List.of(),
            "config", List.of("rules"),
            "engine", List.of("rules"),
            "engine.local", List.of("engine"),
            "engine.redis", List.of("engine"),
            "engine.ratelimitly", List.of("engine"),
            "admission", List.of("engine"),
            "observe", List.of("rules"),
            "proxy", List.of("admission", "observe"),
            "app", List.of("config", "proxy", "engine.local", "engine.redis", "engine.ratelimitly", "responder"));

    @Test
    void everyImportFollowsAnArrow() throws IOException {
        List<String> breaches = new ArrayList<>();
        for (Path file : sources()) {
            Set<String> allowed = reachableFrom(layerOf(packageOf(file))).collect(Collectors.toSet());
            OWN_NAME.matcher(Files.readString(file))
                    .results()
                    .map((MatchResult name) -> layerOf(name.group(1)))
                    .filter(layer -> !layer.equals("client") && !allowed.contains(layer))
                    .forEach(layer -> breaches.add(file + " uses " + layer));
        }
        assertThat(breaches).isEmpty();
    }

    @Test
    void theDecisionCoreKnowsNoHttpLibraryAndNoHocon() throws IOException {
        for (Path file : sources()) {
            if (Set.of("rules", "engine", "engine.local", "admission").contains(layerOf(packageOf(file)))) {
                assertThat(Files.readString(file))
                        .as(file.toString())
                        .doesNotContain("io.vertx.core.http", "io.vertx.ext.web", "com.typesafe");
            }
        }
    }

    @Test
    void everyPackageIsNullChecked() throws IOException {
        for (Path file : sources()) {
            assertThat(file.resolveSibling("package-info.java")).content().contains("@NullMarked");
        }
    }

    private static List<Path> sources() throws IOException {
        try (Stream<Path> files = Files.walk(SOURCES)) {
            List<Path> sources =
                    files.filter(file -> file.toString().endsWith(".java")).toList();
            assertThat(sources).isNotEmpty();
            return sources;
        }
    }

    private static String packageOf(Path file) {
        return SOURCES.relativize(file.getParent()).toString().replace('/', '.');
    }

    private static String layerOf(String name) {
        return MAY_IMPORT.containsKey(name) || !name.contains(".")
                ? name
                : layerOf(name.substring(0, name.lastIndexOf('.')));
    }

    private static Stream<String> reachableFrom(String layer) {
        return Stream.concat(
                Stream.of(layer),
                MAY_IMPORT.getOrDefault(layer, List.of()).stream().flatMap(ImportDirectionsTest::reachableFrom));
    }
}
