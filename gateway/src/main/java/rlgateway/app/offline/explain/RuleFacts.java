package rlgateway.app.offline.explain;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import rlgateway.admission.Claims;
import rlgateway.engine.Claim;
import rlgateway.engine.Counter;
import rlgateway.rules.Bucket;
import rlgateway.rules.Guard;
import rlgateway.rules.Protection;
import rlgateway.rules.Request;
import rlgateway.rules.Scope;
import rlgateway.rules.Table;
import rlgateway.rules.Template;
import rlgateway.rules.Variable;
import rlgateway.rules.settings.Configuration;
import rlgateway.rules.settings.EngineSettings;

/** What each rule of its location asks of one matched request. */
final class RuleFacts {
    private static final Set<String> CREDENTIALS = Set.of("bearer_token", "http_authorization");

    /** Under such a name a short value is made up for a trial, and a long one is likely to be real. */
    private static final Pattern MAY_BE_CREDENTIAL = Pattern.compile(
            "cookie_.*|(http|arg)_.*(key|token|secret|pass|auth|session|cookie).*", Pattern.CASE_INSENSITIVE);

    private static final int SHORTEST_REAL_CREDENTIAL = 16;

    private final Request request;
    private final Protection protection;
    private final boolean remote;
    private final List<Claim> claims = new ArrayList<>();
    private final Set<String> missingKeys = new HashSet<>();

    RuleFacts(Configuration configuration, Request request) {
        this.request = request;
        this.protection = requireNonNull(request.location()).protection();
        this.remote = !(configuration.engine().store() instanceof EngineSettings.Local);
        for (Claims some : List.of(Claims.enforced(request), Claims.shadow(request))) {
            claims.addAll(some.all());
            missingKeys.addAll(some.missingKeys());
        }
    }

    static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    void addTo(JsonObject json) {
        protection.buckets().forEach(bucket -> json.getJsonArray("buckets").add(bucket(bucket)));
        protection.guards().forEach(guard -> json.getJsonArray("guards").add(guard(guard)));
        protection.reports().forEach(tracker -> json.getJsonArray("reports").add(tracker.name()));
        if (remote && protection.asksEngine()) {
            json.put(
                    "fail",
                    JsonObject.of(
                            "policy", word(protection.fail()),
                            "status", protection.failStatus(),
                            "local_share", protection.failLocalShare()));
        }
    }

    private JsonObject bucket(Bucket bucket) {
        JsonObject json = rule(bucket.name(), bucket.shadow(), bucket.scope())
                .put("key_template", bucket.key().text())
                .put("key_missing", bucket.key().key(request) == null)
                .put("when_missing", word(bucket.whenMissing()))
                .put("denies", missingKeys.contains(bucket.name()))
                .put("wait_ms", bucket.maxWait().toMillis())
                .put("settle", settlement(bucket.settlement()));
        List.of("key", "rate", "cost", "in_flight").forEach(json::putNull);
        for (Claim claim : claims) {
            if (claim instanceof Claim.Tokens tokens && claim.rule().equals(bucket.name())) {
                json.put("key", key(bucket, tokens.counter()))
                        .put("rate", tokens.rate().toString())
                        .put("cost", tokens.cost());
            } else if (claim instanceof Claim.Slot slot && claim.rule().equals(bucket.name())) {
                boolean adaptive =
                        bucket.inFlight().valueFor(request).orElseThrow() instanceof Bucket.InFlight.Adaptive;
                json.put("key", key(bucket, slot.counter())).put("in_flight", adaptive ? "adaptive" : slot.limit());
                // An adaptive limit counts in this process whatever its scope.
                json.put("per_process", json.getBoolean("per_process") || (adaptive && json.getValue("rate") == null));
            }
        }
        return addChoices(json, Map.of("rate", bucket.rate(), "cost", bucket.cost(), "in-flight", bucket.inFlight()));
    }

    private JsonObject guard(Guard guard) {
        JsonObject json = rule(guard.name(), guard.shadow(), guard.tracker().scope())
                .put("tracker", guard.tracker().name())
                .put(
                        "threshold_ms",
                        guard.threshold()
                                .valueFor(request)
                                .map(Duration::toMillis)
                                .orElse(null));
        return addChoices(json, Map.of("threshold", guard.threshold()));
    }

    private JsonObject rule(String name, boolean shadow, Scope scope) {
        return JsonObject.of("name", name, "shadow", shadow, "per_process", !remote || scope == Scope.LOCAL);
    }

    private static String key(Bucket bucket, Counter counter) {
        return counter.key().byAddress()
                ? counter.key().values().get(0)
                : shown(bucket.key(), String.join(" ", counter.key().values()));
    }

    /** What each setting's table looked up, and the settings and variables that fell to their default. */
    private JsonObject addChoices(JsonObject rule, Map<String, Table<?>> tables) {
        JsonObject chosenBy = new JsonObject();
        Set<String> defaulted = new LinkedHashSet<>();
        new TreeMap<>(tables).forEach((setting, table) -> {
            if (table.cases() != null) {
                chosenBy.put(table.by().text(), shown(table.by(), table.by().render(request)));
                addDefaulted(setting, table, defaulted, new HashSet<>());
            }
        });
        return rule.put("chosen_by", chosenBy).put("defaulted", new JsonArray(List.copyOf(defaulted)));
    }

    private void addDefaulted(String name, Table<?> table, Set<String> defaulted, Set<String> seen) {
        for (Variable variable : table.by().variables()) {
            if (variable instanceof Variable.Defined defined && seen.add(defined.variableName())) {
                addDefaulted("$" + defined.variableName(), defined.table(), defaulted, seen);
            }
        }
        if (table.fallsBackFor(request)) {
            defaulted.add(name);
        }
    }

    private static String shown(Template template, String value) {
        return template.variables().stream()
                        .map(Variable::variableName)
                        .anyMatch(name -> CREDENTIALS.contains(name)
                                || (value.length() >= SHORTEST_REAL_CREDENTIAL
                                        && MAY_BE_CREDENTIAL.matcher(name).matches()))
                ? "(credential)"
                : value;
    }

    private static @Nullable String settlement(Bucket.@Nullable Settlement terms) {
        if (terms == null) {
            return null;
        }
        List<String> parts = new ArrayList<>();
        if (!terms.countStatus().isEmpty()) {
            parts.add("counts only " + statuses(terms.countStatus()));
        }
        if (!terms.refundStatus().isEmpty()) {
            parts.add("refunds " + statuses(terms.refundStatus()));
        }
        if (terms.header() != null || terms.jsonPointer() != null) {
            parts.add("settles by " + requireNonNullElse(terms.header(), terms.jsonPointer()));
        }
        return String.join(", ", parts);
    }

    private static String statuses(Set<Integer> statuses) {
        return statuses.stream()
                .sorted()
                .map(status -> IntStream.range(0, 100).allMatch(rest -> statuses.contains(status / 100 * 100 + rest))
                        ? status / 100 + "xx"
                        : status.toString())
                .distinct()
                .collect(Collectors.joining(" "));
    }
}
