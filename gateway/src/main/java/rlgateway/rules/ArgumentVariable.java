package rlgateway.rules;

import java.util.function.UnaryOperator;

/** {@code $arg_NAME}: a query parameter. Its name is read as nginx reads it, in any case. */
public record ArgumentVariable(String parameter) implements Variable {
    @Override
    public String variableName() {
        return "arg_" + parameter;
    }

    @Override
    public String value(Request request) {
        return find(request, ArgumentVariable::decode);
    }

    @Override
    public String nginxValue(Request request) {
        return find(request, UnaryOperator.identity());
    }

    private String find(Request request, UnaryOperator<String> reading) {
        String query = request.target().query();
        String value = null;
        for (String pair : query.substring(Math.min(1, query.length())).split("&", -1)) {
            int equals = pair.indexOf('=');
            if (decode(equals < 0 ? pair : pair.substring(0, equals)).equalsIgnoreCase(parameter)) {
                String found = equals < 0 ? "" : reading.apply(pair.substring(equals + 1));
                value = request.first(value, found, "The query parameter " + parameter);
            }
        }
        return value == null ? "" : value;
    }

    private static String decode(String raw) {
        return Octets.toText(Octets.unescape(raw.replace('+', ' ')));
    }
}
