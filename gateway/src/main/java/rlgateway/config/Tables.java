package rlgateway.config;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import rlgateway.rules.Cases;
import rlgateway.rules.Condition;
import rlgateway.rules.Lookup;
import rlgateway.rules.Network;
import rlgateway.rules.Networks;
import rlgateway.rules.Table;
import rlgateway.rules.Template;

/** Reads values that may depend on the request: <code>{ by, cases, default }</code>. */
final class Tables {
    private final Variables variables;

    Tables(Variables variables) {
        this.variables = variables;
    }

    /** A value, {@code off}, or a table of those. */
    <T> Function<Setting, Table<Optional<T>>> orOff(Function<Setting, T> value) {
        Function<Setting, Optional<T>> reader = Values.unless("off", value);
        return setting -> {
            if (!setting.isBlock()) {
                return Table.constant(reader.apply(setting));
            }
            Section table = setting.section();
            Template by = table.required("by", variables::varying, "\"$plan\"");
            Lookup<Optional<T>> cases = table.required("cases", block -> cases(block, reader), "{ pro = ... }");
            Optional<T> fallback = table.required("default", reader, "off");
            if (by != null && cases != null) {
                variables.lookedUp(by, cases, table.at("cases"));
            }
            return Stream.of(by, cases, fallback).anyMatch(Objects::isNull)
                    ? Table.constant(Optional.empty())
                    : new Table<>(requireNonNull(by), cases, requireNonNull(fallback));
        };
    }

    /** A key that starts with {@code ~} is a regex. */
    static <T> Lookup<T> cases(Setting block, Function<Setting, T> reader) {
        CasesBuilder<T> cases = new CasesBuilder<>();
        Set<Place> regexLines = new HashSet<>();
        for (Map.Entry<String, Setting> entry : block.entries()) {
            entry.getValue().read(setting -> {
                if (entry.getKey().startsWith("~") && !regexLines.add(setting.place())) {
                    throw new Mistake("two regexes on one line have no order; give each a line of its own");
                }
                return cases.add(entry.getKey(), reader.apply(setting));
            });
        }
        return cases.build();
    }

    static <T> Lookup<T> networks(Setting block, Function<Setting, T> reader) {
        Map<Network, T> networks = new HashMap<>();
        for (Map.Entry<String, Setting> entry : block.entries()) {
            entry.getValue().read(setting -> {
                if (networks.put(Addresses.network(entry.getKey()), reader.apply(setting)) != null) {
                    throw new Mistake("this network is listed twice; keep one");
                }
                return networks;
            });
        }
        return new Networks<>(networks);
    }

    /** The entries of {@code when} or {@code require}. */
    List<Condition> conditions(Setting block) {
        List<Condition> conditions = new ArrayList<>();
        for (Map.Entry<String, Setting> entry : block.entries()) {
            entry.getValue().read(setting -> {
                Template text = variables.varying(entry.getKey(), setting);
                CasesBuilder<Boolean> builder = new CasesBuilder<>();
                setting.nonEmptyList(item -> builder.add(item.text(), true));
                Cases<Boolean> values = builder.build();
                variables.lookedUp(text, values, setting);
                return conditions.add(new Condition(text, values));
            });
        }
        return List.copyOf(conditions);
    }

    private static final class CasesBuilder<T> {
        private final Map<String, T> exact = new HashMap<>();
        private final List<Map.Entry<com.google.re2j.Pattern, T>> regexes = new ArrayList<>();

        CasesBuilder<T> add(String text, T value) {
            if (text.startsWith("~")) {
                // As in nginx, ~* ignores case.
                String regex = text.startsWith("~*") ? "(?i)" + text.substring(2) : text.substring(1);
                regexes.add(Map.entry(Regexes.compile(regex, com.google.re2j.Pattern::compile), value));
            } else if (!value.equals(requireNonNullElse(exact.put(text, value), value))) {
                throw new Mistake("this case is listed twice; keep one");
            }
            return this;
        }

        Cases<T> build() {
            return new Cases<>(exact, List.copyOf(regexes));
        }
    }
}
