package rlgateway.app.offline.cases;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import rlgateway.app.offline.Result;
import rlgateway.rules.Location;

/**
 * What a case says of an exchange, or all that is true of one, as words of the case file.
 *
 * @param facts values in their one spelling, by name
 */
record Expectation(Result.Fate fate, Map<String, String> facts) {
    static final String NONE = "none";

    static Expectation of(Result result) {
        Map<String, String> facts = new LinkedHashMap<>();
        Location location = result.location();
        facts.put("status", Integer.toString(result.status()));
        facts.put("by", names(result.deniedBy()));
        facts.put(
                "retry-after",
                result.fate() == Result.Fate.DENY
                        ? Long.toString(requireNonNull(result.decision()).retryAfterSeconds())
                        : NONE);
        facts.put("shadow", names(result.shadowDeniedBy()));
        facts.put("waited", duration(result.waitedMillis()));
        facts.put("location", location == null ? NONE : location.name());
        facts.put("outcome", result.outcome().label());
        return new Expectation(result.fate(), facts);
    }

    static String names(Collection<String> rules) {
        return rules.isEmpty() ? NONE : String.join(",", new TreeSet<>(rules));
    }

    static String duration(long millis) {
        return BigDecimal.valueOf(millis, 3).stripTrailingZeros().toPlainString() + "s";
    }

    boolean isMetBy(Result result) {
        return fate == result.fate()
                && (facts.isEmpty() || of(result).facts.entrySet().containsAll(facts.entrySet()));
    }

    /** Without the facts that say that nothing happened. */
    Expectation brief(Expectation asked) {
        Map<String, String> shown = new LinkedHashMap<>(facts);
        shown.entrySet()
                .removeIf(fact -> !asked.facts.containsKey(fact.getKey())
                        && (fact.getValue().equals(NONE) || fact.getValue().equals("0s")));
        return new Expectation(fate, shown);
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder(fate.name().toLowerCase(Locale.ROOT));
        facts.forEach((name, value) ->
                text.append(' ').append(name).append('=').append(value.contains(" ") ? '"' + value + '"' : value));
        return text.toString();
    }
}
