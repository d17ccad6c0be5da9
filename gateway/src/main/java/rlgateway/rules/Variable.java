package rlgateway.rules;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Something that {@code $name} reads from a request. A variable without a value is empty. */
public interface Variable {
    /** Without the dollar sign. */
    String variableName();

    String value(Request request);

    /** The value within a key, where spellings that mean one client are one. */
    default String keyValue(Request request) {
        return value(request);
    }

    /** The value that nginx gives a variable of this name, for {@code wire-name}. */
    default String nginxValue(Request request) {
        return value(request);
    }

    /** The variables that this one is worked out from in the end, or itself. */
    default Stream<Variable> sources() {
        return Stream.of(this);
    }

    /** The variable of this name that needs no definition, if there is one. */
    static @Nullable Variable builtIn(String name) {
        for (RequestVariable variable : RequestVariable.values()) {
            if (variable.variableName().equals(name)) {
                return variable;
            }
        }
        int split = name.indexOf('_') + 1;
        String rest = name.substring(split);
        return rest.isEmpty()
                ? null
                : switch (name.substring(0, split)) {
                    case "http_" -> new HeaderVariable(rest);
                    case "arg_" -> new ArgumentVariable(rest);
                    case "cookie_" -> new CookieVariable(rest);
                    case "jwt_" -> new TokenClaim(rest);
                    default -> null;
                };
    }

    /** {@code $jwt_CLAIM}. */
    record TokenClaim(String claim) implements Variable {
        @Override
        public String variableName() {
            return "jwt_" + claim;
        }

        @Override
        public String value(Request request) {
            Map<String, String> claims = request.claims();
            return claims == null ? "" : claims.getOrDefault(claim, "");
        }
    }

    /** A named group of the location's regex. */
    record RegexGroup(String variableName) implements Variable {
        @Override
        public String value(Request request) {
            return request.group(variableName);
        }
    }

    /** An entry of {@code variables}. */
    final class Defined implements Variable {
        private final String name;
        private final Table<String> table;
        private final List<Variable> sources;
        private final boolean sameInEveryLocation;

        public Defined(String name, Table<String> table) {
            this.name = name;
            this.table = table;
            this.sources = table.by().sources().distinct().toList();
            this.sameInEveryLocation = sources.stream()
                    .noneMatch(source -> source instanceof RegexGroup
                            || source == RequestVariable.LOCATION
                            || source == RequestVariable.URI);
        }

        public Table<String> table() {
            return table;
        }

        @Override
        public String variableName() {
            return name;
        }

        @Override
        public String value(Request request) {
            return sameInEveryLocation ? request.lookUp(name, table) : table.valueFor(request);
        }

        @Override
        public Stream<Variable> sources() {
            return sources.stream();
        }
    }
}
