package rlgateway.rules;

import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Text with variables in it.
 *
 * @param text as written in the configuration
 * @param literals the text before, between and after the variables
 */
public record Template(String text, List<String> literals, List<Variable> variables) {
    public static Template constant(String text) {
        return new Template(text, List.of(text), List.of());
    }

    /** @throws IllegalArgumentException for bad syntax, and whatever {@code variables} throws for an unknown name */
    public static Template parse(String text, Function<String, Variable> variables) {
        TemplateSyntax syntax = TemplateSyntax.parse(text);
        return new Template(
                text, syntax.literals(), syntax.names().stream().map(variables).toList());
    }

    public String render(Request request) {
        return render(request, Variable::value);
    }

    /** Passes each variable's value, but none of the operator's own text, through {@code escape}. */
    public String renderEscaped(Request request, UnaryOperator<String> escape) {
        return render(request, (variable, of) -> escape.apply(variable.value(of)));
    }

    public String renderAsNginx(Request request) {
        return render(request, Variable::nginxValue);
    }

    private String render(Request request, BiFunction<Variable, Request, String> reading) {
        if (variables.isEmpty()) {
            return literals.get(0);
        }
        if (variables.size() == 1) {
            return around(reading.apply(variables.get(0), request));
        }
        StringBuilder out = new StringBuilder(literals.get(0));
        for (int at = 0; at < variables.size(); at++) {
            out.append(reading.apply(variables.get(at), request)).append(literals.get(at + 1));
        }
        return out.toString();
    }

    /** The key that this template gives; null if it has variables and all are empty. */
    public @Nullable Key key(Request request) {
        if (variables.isEmpty()) {
            return new Key(literals, false);
        }
        if (variables.size() == 1) {
            String value = variables.get(0).keyValue(request);
            return value.isEmpty() ? null : new Key(List.of(around(value)), false);
        }
        String[] values = new String[variables.size()];
        boolean missing = true;
        for (int at = 0; at < values.length; at++) {
            values[at] = variables.get(at).keyValue(request);
            missing &= values[at].isEmpty();
        }
        return missing ? null : new Key(List.of(values), false);
    }

    /** The key of a request whose variables have these values, one for each. */
    public Key keyOf(List<String> values) {
        return new Key(
                variables.isEmpty() ? literals : variables.size() == 1 ? List.of(around(values.get(0))) : values,
                false);
    }

    private String around(String value) {
        return literals.get(0).isEmpty() && literals.get(1).isEmpty()
                ? value
                : literals.get(0) + value + literals.get(1);
    }

    /** Every variable that the text depends on in the end. */
    public Stream<Variable> sources() {
        return variables.stream().flatMap(Variable::sources);
    }
}
