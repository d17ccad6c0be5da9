package rlgateway.app.offline.replay;

import static java.util.Objects.requireNonNull;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import rlgateway.app.offline.Result;

/** Counts how the requests ended: in all, by rule, by client and over time. */
final class Tally {
    private static final int MOST_CLIENTS = 100_000;
    private static final int CLIENTS_SHOWN = 10;

    /** Denials, and those that shadow rules would have made. */
    private static final class Denials {
        long real;
        long shadow;

        long both() {
            return real + shadow;
        }

        JsonObject addTo(JsonObject json) {
            return json.put("denied", real).put("shadow_denied", shadow);
        }
    }

    private final Map<String, Denials> byRule = new HashMap<>();
    private final Map<String, Denials> byClient = new HashMap<>();
    private final Map<Integer, Long> refusals = new TreeMap<>();
    private final Timeline timeline = new Timeline();
    private long requests;
    private long allowed;
    private long denied;
    private long shadowDenied;
    private long waited;
    private long firstMillis = Long.MAX_VALUE;
    private long lastMillis = Long.MIN_VALUE;
    private boolean clientsAreApproximate;

    void add(long atMillis, Result result) {
        int real = result.fate() == Result.Fate.DENY ? 1 : 0;
        int shadow = result.shadowDeniedBy().isEmpty() ? 0 : 1;
        requests++;
        allowed += result.fate() == Result.Fate.ALLOW ? 1 : 0;
        denied += real;
        shadowDenied += shadow;
        waited += result.waitedMillis() > 0 ? 1 : 0;
        firstMillis = Math.min(firstMillis, atMillis);
        lastMillis = Math.max(lastMillis, atMillis);
        timeline.add(atMillis, real, shadow);
        if (result.fate() == Result.Fate.REFUSE) {
            refusals.merge(result.status(), 1L, Long::sum);
        }
        if (real + shadow > 0) {
            result.deniedBy().forEach(rule -> of(byRule, rule).real++);
            result.shadowDeniedBy().forEach(rule -> of(byRule, rule).shadow++);
            Denials client = of(byClient, requireNonNull(result.request()).clientKey());
            client.real += real;
            client.shadow += shadow;
            boundClients();
        }
    }

    private static Denials of(Map<String, Denials> counts, String name) {
        return counts.computeIfAbsent(name, unused -> new Denials());
    }

    /** Forgets the less denied half. */
    private void boundClients() {
        if (byClient.size() > MOST_CLIENTS) {
            clientsAreApproximate = true;
            mostDenied(byClient)
                    .skip(MOST_CLIENTS / 2)
                    .map(Map.Entry::getKey)
                    .toList()
                    .forEach(byClient::remove);
        }
    }

    private static Stream<Map.Entry<String, Denials>> mostDenied(Map<String, Denials> counts) {
        return counts.entrySet().stream()
                .sorted(Comparator.comparingLong((Map.Entry<String, Denials> entry) ->
                                -entry.getValue().both())
                        .thenComparing(Map.Entry::getKey));
    }

    boolean clientsAreApproximate() {
        return clientsAreApproximate;
    }

    JsonObject totals() {
        return JsonObject.of(
                "requests", requests,
                "allowed", allowed,
                "denied", denied,
                "refused", requests - allowed - denied,
                "shadow_denied", shadowDenied,
                "waited", waited);
    }

    JsonObject breakdown() {
        JsonArray rules = new JsonArray();
        mostDenied(byRule).forEach(rule -> rules.add(rule.getValue().addTo(JsonObject.of("rule", rule.getKey()))));
        JsonArray clients = new JsonArray();
        mostDenied(byClient)
                .limit(CLIENTS_SHOWN)
                .forEach(client -> clients.add(client.getValue().addTo(JsonObject.of("client", client.getKey()))));
        JsonObject statuses = new JsonObject();
        refusals.forEach((status, count) -> statuses.put(status.toString(), count));
        return new JsonObject()
                .put(
                        "first",
                        requests == 0 ? null : Instant.ofEpochMilli(firstMillis).toString())
                .put(
                        "last",
                        requests == 0 ? null : Instant.ofEpochMilli(lastMillis).toString())
                .put("refused_by_status", statuses)
                .put("by_rule", rules)
                .put("denied_clients", byClient.size())
                .put("by_client", clients)
                .put("period_seconds", timeline.periodSeconds())
                .put("over_time", timeline.report());
    }
}
