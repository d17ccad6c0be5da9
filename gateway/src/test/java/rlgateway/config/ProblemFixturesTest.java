package rlgateway.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import rlgateway.client.key.ApiKey;
import rlgateway.client.key.Auth;
import rlgateway.client.key.Dialect;

/**
 * Loads each file in {@code problems/}. A comment {@code ## error: TEXT} or {@code ## warning: TEXT} says that its line
 * gets such a message; there may be no other. No message may hold the word SECRET.
 */
class ProblemFixturesTest {
    private static final Map<String, String> ENVIRONMENT =
            Map.of("TOKEN", "SECRET", "EMPTY", "", "KEY", ApiKey.synthetic(Auth.AES, Dialect.CURRENT_1, 1));

    @TestFactory
    Stream<DynamicTest> fixtures() throws Exception {
        try (Stream<Path> files =
                Files.list(Path.of(getClass().getResource("problems").toURI()))) {
            return files.filter(file -> file.toString().endsWith(".conf")).sorted().toList().stream()
                    .map(file -> DynamicTest.dynamicTest(file.getFileName().toString(), () -> check(file)));
        }
    }

    private static void check(Path file) throws IOException {
        List<String> unexpected = messages(file);
        assertThat(unexpected).isNotEmpty().noneMatch(message -> message.contains("SECRET"));
        assertThat(unexpected).allMatch(message -> message.contains("; "), "says how to mend it");
        List<String> missing = new ArrayList<>();
        List<String> lines = Files.readAllLines(file);
        for (int line = 1; line <= lines.size(); line++) {
            for (String note :
                    Stream.of(lines.get(line - 1).split(" +## ", -1)).skip(1).toList()) {
                String[] parts = note.split(": ", 2);
                String start = parts[0] + " " + file + ":" + line + ": ";
                unexpected.stream()
                        .filter(message -> message.startsWith(start) && message.contains(parts[1]))
                        .findFirst()
                        .ifPresentOrElse(unexpected::remove, () -> missing.add("missing " + start + parts[1]));
            }
        }
        assertThat(Stream.concat(missing.stream(), unexpected.stream())).isEmpty();
    }

    private static List<String> messages(Path file) {
        List<String> messages = new ArrayList<>();
        try {
            ConfigLoader.load(file, ENVIRONMENT).warnings().forEach(warning -> messages.add("warning " + warning));
        } catch (InvalidConfiguration e) {
            e.problems().forEach(error -> messages.add("error " + error));
            e.warnings().forEach(warning -> messages.add("warning " + warning));
        }
        return messages;
    }
}
