package rlgateway.observe;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import rlgateway.rules.settings.LogField;

/** Holds {@code runbook/logs.md} to the code. */
class ManualTest {
    private static final Pattern EVENT =
            Pattern.compile("(?:events|diagnostics)(?:\\(\\))?\\s*\\.(?:debug|info|warn|error)\\(\\s*\"([a-z0-9_]+)\"");

    @Test
    void itNamesEveryFieldAndEvent() throws IOException {
        Set<String> names = new TreeSet<>();
        try (Stream<Path> files = Files.walk(Path.of("src/main/java"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                EVENT.matcher(Files.readString(file)).results().forEach(event -> names.add(event.group(1)));
            }
        }
        assertThat(names).contains("breaker_opened");
        Stream.of(LogField.values()).map(LogField::fieldName).forEach(names::add);

        String manual = Files.readString(Path.of("../runbook/logs.md"));
        assertThat(names.stream().filter(name -> !manual.contains(name + "`")))
                .as("missing from runbook/logs.md")
                .isEmpty();
    }
}
