package rlgateway.rules;

import java.util.List;

/** One entry of {@code when} or {@code require}: the text must be one of the values. */
public record Condition(Template text, Lookup<Boolean> values) {
    static boolean allHold(List<Condition> conditions, Request request) {
        for (Condition condition : conditions) {
            if (condition.values.find(condition.text.render(request)) == null) {
                return false;
            }
        }
        return true;
    }
}
