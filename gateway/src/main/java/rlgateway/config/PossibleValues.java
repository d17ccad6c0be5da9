package rlgateway.config;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rlgateway.rules.Cases;
import rlgateway.rules.Table;
import rlgateway.rules.Template;

/** Compares the values that tables and conditions name with those that their variables can have. */
final class PossibleValues {
    /** @param file null unless the values come from one, which may well have no row with some value today */
    private record Source(Table<String> table, @Nullable String file) {}

    private record Use(Cases<?> cases, String named, Setting setting) {}

    private final Map<String, Source> sources = new HashMap<>();
    private final Map<String, List<Use>> uses = new HashMap<>();

    void defined(String variable, Table<String> table, @Nullable String file) {
        sources.put(variable, new Source(table, file));
    }

    void lookedUp(Template text, Cases<?> cases, Setting setting) {
        if (text.variables().size() == 1 && String.join("", text.literals()).isEmpty()) {
            List<Use> known = uses.computeIfAbsent(text.variables().get(0).variableName(), name -> new ArrayList<>());
            cases.exact().keySet().forEach(named -> known.add(new Use(cases, named, setting)));
        }
    }

    /** Call it once all is read, so that a long file is gone through once however many tables use it. */
    void check() {
        uses.forEach((variable, all) -> {
            Source source = sources.get(variable);
            if (source == null) {
                refuseNearMisses(variable, builtInValues(variable, all), all, "write it as requests do");
                return;
            }
            String origin = source.file() == null ? "variables." + variable : source.file();
            Set<String> told =
                    refuseNearMisses(variable, source.table().values(), all, "spell it alike here and in " + origin);
            if (source.file() == null) {
                Set<String> possible = source.table().values().collect(Collectors.toSet());
                all.stream()
                        .filter(use -> !possible.contains(use.named()) && !told.contains(use.named()))
                        .forEach(use -> use.setting()
                                .warn("names a value that $" + variable + " never has; spell it as in " + origin));
            }
        });
    }

    private static Stream<String> builtInValues(String variable, List<Use> uses) {
        return switch (variable) {
            case "host", "scheme" -> uses.stream().map(use -> folded(use.named()));
            case "request_method" ->
                uses.stream().map(use -> folded(use.named()).toUpperCase(Locale.ROOT));
            default -> Stream.empty();
        };
    }

    /** Gives the names that it has refused. */
    private static Set<String> refuseNearMisses(String variable, Stream<String> values, List<Use> uses, String mend) {
        Map<String, List<Use>> alike = uses.stream().collect(Collectors.groupingBy(use -> folded(use.named())));
        Set<String> refused = new HashSet<>();
        values.filter(value -> alike.containsKey(folded(value))).distinct().forEach(value -> {
            for (Use use : alike.getOrDefault(folded(value), List.of())) {
                if (use.cases().find(value) == null) {
                    refused.add(use.named());
                    use.setting()
                            .error("\"" + Spelling.shown(use.named()) + "\" would miss \"" + Spelling.shown(value)
                                    + "\", a value of $" + variable + " that differs only in case or spaces; " + mend);
                }
            }
        });
        return refused;
    }

    private static String folded(String value) {
        return value.strip().toLowerCase(Locale.ROOT);
    }
}
