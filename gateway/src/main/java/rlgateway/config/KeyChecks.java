package rlgateway.config;

import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import rlgateway.rules.Access;
import rlgateway.rules.ArgumentVariable;
import rlgateway.rules.Bucket;
import rlgateway.rules.Condition;
import rlgateway.rules.CookieVariable;
import rlgateway.rules.Guard;
import rlgateway.rules.HeaderVariable;
import rlgateway.rules.Location;
import rlgateway.rules.PathRule;
import rlgateway.rules.RequestVariable;
import rlgateway.rules.Template;
import rlgateway.rules.Variable;

/** Finds keys and tables that would not tell clients apart in a location. */
final class KeyChecks {
    private final Rules rules;
    private final Set<String> warnedOf = new HashSet<>();

    KeyChecks(Rules rules) {
        this.rules = rules;
    }

    void check(Location location, Setting setting) {
        for (Bucket bucket : location.protection().buckets()) {
            Stream<Template> texts = Stream.of(
                    bucket.key(),
                    bucket.rate().by(),
                    bucket.cost().by(),
                    bucket.inFlight().by(),
                    bucket.wireName());
            checkGroups(texts.filter(Objects::nonNull), "the bucket " + bucket.name(), location, setting);
        }
        for (Guard guard : location.protection().guards()) {
            checkGroups(Stream.of(guard.threshold().by()), "the guard " + guard.name(), location, setting);
        }
        checkGroups(location.selector().when().stream().map(Condition::text), "when", location, setting);
        checkGroups(location.access().require().stream().map(Condition::text), "require", location, setting);
        warnOfInventedKeys(location);
    }

    private static void checkGroups(Stream<Template> texts, String user, Location location, Setting setting) {
        Set<String> groups = location.selector().path() instanceof PathRule.Regex regex ? regex.groupNames() : Set.of();
        texts.flatMap(Template::sources)
                .filter(source -> source instanceof Variable.RegexGroup && !groups.contains(source.variableName()))
                .forEach(group -> setting.error(user + " needs $" + group.variableName()
                        + ", which is always empty here; match with a regex that has (?<" + group.variableName()
                        + ">...)"));
    }

    private void warnOfInventedKeys(Location location) {
        List<Bucket> enforced = location.protection().buckets().stream()
                .filter(bucket -> !bucket.shadow())
                .toList();
        if (!enforced.isEmpty()
                && enforced.stream().allMatch(bucket -> canBeInvented(bucket.key(), location.access()))
                && warnedOf.add(enforced.get(0).name())) {
            rules.buckets()
                    .definitionOf(enforced.get(0).name())
                    .warn("a client that invents a value for this key gets a fresh counter, and the location at "
                            + location.origin() + " has no other kind of key; add a bucket by \"$remote_addr\" there");
        }
    }

    private static boolean canBeInvented(Template key, Access access) {
        Set<String> verified = access.require().stream()
                .flatMap(condition -> condition.text().sources())
                .map(Variable::variableName)
                .collect(Collectors.toCollection(HashSet::new));
        if (access.needsToken()) {
            verified.addAll(List.of("bearer_token", "http_authorization"));
        }
        return key.variables().stream()
                .filter(variable -> !verified.contains(variable.variableName()))
                .anyMatch(variable -> variable instanceof HeaderVariable
                        || variable instanceof ArgumentVariable
                        || variable instanceof CookieVariable
                        || variable == RequestVariable.BEARER_TOKEN);
    }
}
