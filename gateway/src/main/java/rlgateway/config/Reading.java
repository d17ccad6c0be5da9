package rlgateway.config;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What one load has read and found so far. */
final class Reading {
    /** Suggestions compare a name with all known ones, so a file full of errors would take quadratic time. */
    private static final int MOST_SUGGESTIONS = 100;

    private final Map<String, String> environment;
    private final Set<Problem> errors = new LinkedHashSet<>();
    private final Set<Problem> warnings = new LinkedHashSet<>();
    private final Set<Path> files = new LinkedHashSet<>();
    private final List<Section> sections = new ArrayList<>();
    private Predicate<String> tolerated = setting -> false;
    private int suggestions;

    Reading(Map<String, String> environment) {
        this.environment = environment;
    }

    /** Null if the variable is unset. */
    @Nullable
    String environment(String name) {
        return environment.get(name);
    }

    void error(Place place, String setting, String text) {
        (tolerated.test(setting) ? warnings : errors)
                .add(new Problem(place.file().toString(), place.line(), setting, text));
    }

    void warn(Place place, String setting, String text) {
        warnings.add(new Problem(place.file().toString(), place.line(), setting, text));
    }

    /** Errors in these settings, found already or later, count as warnings. */
    void tolerate(Predicate<String> settings) {
        tolerated = settings;
        errors.stream().filter(error -> settings.test(error.setting())).forEach(warnings::add);
        errors.removeAll(warnings);
    }

    int errorCount() {
        return errors.size();
    }

    boolean failed() {
        return !errors.isEmpty();
    }

    InvalidConfiguration failure() {
        return new InvalidConfiguration(inOrder(errors), warnings(), files());
    }

    List<Problem> warnings() {
        return inOrder(warnings);
    }

    private static List<Problem> inOrder(Set<Problem> problems) {
        return problems.stream()
                .sorted(Comparator.comparing(Problem::source).thenComparingInt(Problem::line))
                .toList();
    }

    /** Links stay unresolved: a watcher must notice when one is pointed elsewhere. */
    void dependsOn(Path file) {
        files.add(file.toAbsolutePath());
    }

    Set<Path> files() {
        return Set.copyOf(files);
    }

    void opened(Section section) {
        sections.add(section);
    }

    /** Call it last: a setting is unknown if no reader has asked for it. */
    void refuseUnknownSettings() {
        sections.forEach(Section::refuseUnknown);
    }

    /** Every setting that a reader asked for, with its default or an empty string. */
    Map<String, String> settings() {
        Map<String, String> settings = new TreeMap<>();
        sections.forEach(section -> section.describe(settings));
        return settings;
    }

    /** "did you mean ...?" if one of {@code known} is close to {@code name}, else {@code otherwise}. */
    String suggest(String name, Collection<String> known, String otherwise) {
        String nearest = suggestions++ < MOST_SUGGESTIONS ? Spelling.nearest(name, known) : null;
        return nearest == null ? otherwise : "did you mean " + nearest + "?";
    }
}
