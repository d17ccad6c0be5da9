package rlgateway.app.offline.explain;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rlgateway.app.offline.TextTable;

/** Prints an explanation for people. */
final class ExplanationText {
    private static final int MOST_PASSED_OVER = 30;

    private final TextTable table = new TextTable();

    private ExplanationText() {}

    static void print(JsonObject json, PrintWriter out) {
        ExplanationText text = new ExplanationText();
        text.request(json);
        text.rules(json);
        text.ending(json);
        text.table.print(out, "");
    }

    private void request(JsonObject json) {
        JsonObject request = json.getJsonObject("request");
        if (request != null) {
            table.row(
                    "request",
                    request.getString("method") + " " + request.getString("host") + request.getString("path") + " from "
                            + request.getString("client"));
        }
        JsonArray passedOver = json.getJsonArray("passed_over");
        objects(passedOver)
                .limit(MOST_PASSED_OVER)
                .forEach(location -> table.row("not", location(location) + ": " + location.getString("reason")));
        if (passedOver.size() > MOST_PASSED_OVER) {
            table.row("not", passedOver.size() - MOST_PASSED_OVER + " more locations; --json lists them all");
        }
        if (json.getJsonObject("location") != null) {
            table.row("location", location(json.getJsonObject("location")));
        }
    }

    private static String location(JsonObject location) {
        return location.getString("name") + " (" + location.getString("origin") + ")";
    }

    private void rules(JsonObject json) {
        objects(json.getJsonArray("buckets")).forEach(bucket -> {
            table.row("bucket", rule(bucket, limits(bucket)));
            if (bucket.getString("key") != null) {
                table.row("", "  " + key(bucket));
            }
            choices(bucket);
        });
        objects(json.getJsonArray("guards")).forEach(guard -> {
            Long threshold = guard.getLong("threshold_ms");
            table.row(
                    "guard",
                    rule(
                            guard,
                            threshold == null
                                    ? "off for this request"
                                    : "passes while " + guard.getString("tracker") + " is below " + threshold + "ms"));
            choices(guard);
        });
        json.getJsonArray("reports").forEach(tracker -> table.row("reports", "latency to " + tracker));
    }

    private static String rule(JsonObject rule, String limits) {
        return rule.getString("name") + ": " + limits
                + (rule.getBoolean("per_process") ? "; counts per process" : "; shared through the engine")
                + (rule.getBoolean("shadow") ? "; in shadow, so it only logs" : "");
    }

    private static String limits(JsonObject bucket) {
        if (bucket.getString("key") == null) {
            String missing = bucket.getString("key_template") + " is empty, so it ";
            if (bucket.getBoolean("denies")) {
                return missing + "denies this request";
            }
            return bucket.getBoolean("key_missing")
                            && bucket.getString("when_missing").equals("skip")
                    ? missing + "skips this request"
                    : "off for this request";
        }
        List<String> parts = new ArrayList<>();
        if (bucket.getString("rate") != null) {
            parts.add(bucket.getString("rate") + ", cost " + bucket.getLong("cost"));
            if (bucket.getLong("wait_ms") > 0) {
                parts.add("waits up to " + bucket.getLong("wait_ms") + "ms");
            }
            if (bucket.getString("settle") != null) {
                parts.add(bucket.getString("settle"));
            }
        }
        if (bucket.getValue("in_flight") != null) {
            parts.add("in flight " + bucket.getValue("in_flight"));
        }
        return String.join(", ", parts);
    }

    private static String key(JsonObject bucket) {
        String template = bucket.getString("key_template");
        String key = bucket.getString("key");
        if (bucket.getBoolean("key_missing")) {
            return "key " + template + " is empty, so it counts under the address " + key;
        }
        return "key " + template + (template.equals(key) ? ", the same for every request" : " = " + key);
    }

    private void choices(JsonObject rule) {
        rule.getJsonObject("chosen_by")
                .forEach(
                        choice -> table.row("", "  chosen by " + choice.getKey() + " = \"" + choice.getValue() + "\""));
        rule.getJsonArray("defaulted")
                .forEach(name -> table.row("", "  " + name + " takes its default, since nothing in its table fits"));
    }

    private void ending(JsonObject json) {
        JsonObject refused = json.getJsonObject("refused");
        boolean anyRule = !json.getJsonArray("buckets").isEmpty()
                || !json.getJsonArray("guards").isEmpty();
        if (anyRule) {
            table.row("engine", json.getString("engine") + fail(json.getJsonObject("fail")));
        }
        if (refused != null) {
            table.row(
                    "refused", refused.getInteger("status") + ", and nothing is spent. " + refused.getString("reason"));
        } else {
            table.row(anyRule ? "if allowed" : "no limit", json.getString("action"));
        }
        json.getJsonArray("notes").forEach(note -> table.row("note", note));
    }

    private static String fail(@Nullable JsonObject fail) {
        if (fail == null) {
            return "; no failure policy is needed";
        }
        return "; without its decision, fail = " + fail.getString("policy") + ": "
                + switch (fail.getString("policy")) {
                    case "open" -> "the request goes on";
                    case "close" -> "answer " + fail.getInteger("status");
                    default -> "this process applies each limit times " + fail.getDouble("local_share");
                };
    }

    private static Stream<JsonObject> objects(JsonArray array) {
        return IntStream.range(0, array.size()).mapToObj(array::getJsonObject);
    }
}
