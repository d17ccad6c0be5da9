package rlgateway.rules;

import java.util.List;

/** One entry of {@code when} or {@code require}: the text must be one of the values. */
public record Condition(Template text, Lookup<Boolean> values) {
    public boolean holds(Request request) {
        return values.find(text.render(request)) != null;
    }

    static boolean allHold(List<Condition> conditions, Request request) {
        for (Condition condition : conditions) {
            if (!condition.holds(request)) {
                return false;
            }
        }
        return true;
    }
}
