package rlgateway.app.offline.replay;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import rlgateway.app.offline.Answer;
import rlgateway.rules.Access;
import rlgateway.rules.Bucket;
import rlgateway.rules.Condition;
import rlgateway.rules.Location;
import rlgateway.rules.Refusal;
import rlgateway.rules.Request;
import rlgateway.rules.RequestVariable;
import rlgateway.rules.Template;
import rlgateway.rules.Variable;
import rlgateway.rules.settings.Configuration;

/** Knows what the rules need and the log does not tell. */
final class MissingFields {
    private static final String DURATION = "durations";

    private final LineFields log;
    private final boolean hostGiven;

    MissingFields(LineFields log, boolean hostGiven) {
        this.log = log;
        this.hostGiven = hostGiven;
    }

    /** A log rarely holds credentials. Where a check needs them, the status that the request really got decides. */
    void checkAccess(Location location, Request request, Answer answer) throws Refusal {
        Access access = location.access();
        if (!access.needsToken() && access.require().isEmpty()) {
            location.checkAccess(request);
            return;
        }
        List<Condition> checked = answer.status() == 403
                ? access.require()
                : access.require().stream()
                        .filter(condition -> lacking(condition.text()).findAny().isEmpty())
                        .toList();
        new Access(access.allow(), access.needsToken() && answer.status() == 401, checked).check(request);
    }

    JsonArray report(Configuration configuration) {
        Map<List<String>, Set<String>> needs = new LinkedHashMap<>();
        BiConsumer<List<String>, Stream<String>> note = (rule, fields) -> fields.forEach(field ->
                needs.computeIfAbsent(rule, unused -> new LinkedHashSet<>()).add(field));
        Set<String> done = new HashSet<>();
        for (Location location : configuration.locations().inOrder()) {
            location.protection().buckets().stream()
                    .filter(bucket -> done.add(bucket.name()))
                    .forEach(bucket -> note.accept(List.of("bucket", bucket.name()), lacking(bucket)));
            location.protection().guards().stream()
                    .filter(guard -> done.add(guard.name()))
                    .forEach(guard -> note.accept(
                            List.of("guard", guard.name()),
                            Stream.concat(lacking(guard.threshold().by()), durations(true))));
            note.accept(List.of("location", location.name()), lacking(location));
        }
        JsonArray report = new JsonArray();
        needs.forEach((rule, fields) -> report.add(
                JsonObject.of("kind", rule.get(0), "rule", rule.get(1), "fields", new JsonArray(List.copyOf(fields)))));
        return report;
    }

    private Stream<String> lacking(Bucket bucket) {
        Bucket.Settlement terms = bucket.settlement();
        return Stream.of(
                        lacking(bucket.key()),
                        lacking(bucket.rate().by()),
                        lacking(bucket.cost().by()),
                        lacking(bucket.inFlight().by()),
                        durations(bucket.inFlight().values().anyMatch(Optional::isPresent)),
                        only(terms != null && (terms.header() != null || terms.jsonPointer() != null), "settled usage"))
                .flatMap(fields -> fields);
    }

    private Stream<String> lacking(Location location) {
        return Stream.of(
                        only(!location.selector().hosts().isEmpty() && !has(RequestVariable.HOST), "$host"),
                        location.selector().when().stream().flatMap(condition -> lacking(condition.text())),
                        location.access().require().stream().flatMap(condition -> lacking(condition.text())),
                        only(location.access().needsToken(), "tokens"))
                .flatMap(fields -> fields);
    }

    private Stream<String> lacking(Template text) {
        return text.sources().filter(source -> !has(source)).map(source -> "$" + source.variableName());
    }

    private boolean has(Variable variable) {
        return log.has(variable) || (hostGiven && variable.variableName().matches("(http_)?host"));
    }

    private Stream<String> durations(boolean needed) {
        return only(needed && !log.hasDurations(), DURATION);
    }

    private static Stream<String> only(boolean lacking, String field) {
        return lacking ? Stream.of(field) : Stream.empty();
    }
}
