package rlgateway.app.offline.replay;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import rlgateway.app.offline.TextTable;

/** Prints a report for people. */
final class ReportText {
    private static final String INDENT = "  ";
    private static final int LONGEST_BAR = 30;
    private static final int MOST_MISSING_SHOWN = 30;

    private final JsonObject report;
    private final PrintWriter out;
    private final boolean shadow;

    private ReportText(JsonObject report, PrintWriter out) {
        this.report = report;
        this.out = out;
        this.shadow = report.getLong("shadow_denied") > 0;
    }

    static void print(JsonObject report, PrintWriter out) {
        ReportText text = new ReportText(report, out);
        text.totals();
        if (report.getLong("requests") == 0) {
            return;
        }
        text.missingFields();
        if (report.getLong("denied") > 0 || text.shadow) {
            text.denials("Denials by rule", "by_rule", "rule");
            text.denials(
                    String.format(Locale.ROOT, "Most denied clients, of %,d", report.getLong("denied_clients")),
                    "by_client",
                    "client");
            text.overTime();
        }
        text.peaks();
        report.getJsonArray("notes").forEach(note -> out.println(System.lineSeparator() + note));
    }

    private void totals() {
        long requests = report.getLong("requests");
        String span = requests == 0 ? "" : " from " + report.getString("first") + " to " + report.getString("last");
        out.printf(Locale.ROOT, "%,d requests%s%n", requests, span);
        String statuses = report.getJsonObject("refused_by_status").stream()
                .map(status -> status.getKey() + ": " + status.getValue())
                .collect(Collectors.joining(", "));
        TextTable table = new TextTable()
                .row("allowed", report.getLong("allowed"), share("allowed"))
                .row("denied", report.getLong("denied"), share("denied"));
        addIfAny(table, "refused", "refused", "before admission (" + statuses + ")");
        addIfAny(table, "in shadow", "shadow_denied", "would be denied by shadow rules");
        addIfAny(table, "waited", "waited", "were held for their tokens");
        if (report.getLong("skipped") > 0) {
            table.row("skipped", report.getLong("skipped"), "", "lines hold no HTTP request");
        }
        table.print(out, INDENT);
    }

    private void addIfAny(TextTable table, String label, String count, String meaning) {
        if (report.getLong(count) > 0) {
            table.row(label, report.getLong(count), share(count), meaning);
        }
    }

    private String share(String count) {
        return String.format(
                Locale.ROOT, "%6.2f%%", 100.0 * report.getLong(count) / Math.max(1, report.getLong("requests")));
    }

    private void missingFields() {
        List<JsonObject> rules = list("missing_fields");
        TextTable table = new TextTable();
        rules.stream()
                .limit(MOST_MISSING_SHOWN)
                .forEach(rule -> table.row(
                        rule.getString("kind") + " " + rule.getString("rule"),
                        rule.getJsonArray("fields").stream()
                                .map(String::valueOf)
                                .collect(Collectors.joining(", "))));
        if (rules.size() > MOST_MISSING_SHOWN) {
            table.row(rules.size() - MOST_MISSING_SHOWN + " more", "--json lists them all");
        }
        if (!rules.isEmpty()) {
            section(
                    "The log lacks what these rules need. They ran without it, so real traffic may fare otherwise",
                    table);
        }
    }

    private void denials(String title, String list, String name) {
        TextTable table = new TextTable().row(name, "denied", shadow ? "in shadow" : "");
        list(list).forEach(row -> table.row(row.getString(name), row.getLong("denied"), inShadow(row)));
        section(title, table);
    }

    private Object inShadow(JsonObject row) {
        return shadow ? row.getLong("shadow_denied") : "";
    }

    private void overTime() {
        List<JsonObject> periods = list("over_time");
        long most = periods.stream().mapToLong(ReportText::both).max().orElse(1);
        TextTable table = new TextTable().row("from", "requests", "denied", shadow ? "in shadow" : "");
        periods.forEach(period -> table.row(
                period.getString("start"),
                period.getLong("requests"),
                period.getLong("denied"),
                inShadow(period),
                "#".repeat((int) ((both(period) * LONGEST_BAR + most - 1) / most))));
        section("Denials over time", table);
    }

    private static long both(JsonObject row) {
        return row.getLong("denied") + row.getLong("shadow_denied");
    }

    private void peaks() {
        TextTable table = new TextTable().row("bucket", "limit", "keys", "median", "p99", "heaviest");
        list("buckets")
                .forEach(row -> table.row(
                        row.getString("bucket"),
                        row.getString("limit"),
                        row.getLong("keys"),
                        row.getLong("median"),
                        row.getLong("p99"),
                        row.getLong("max"),
                        row.getString("heaviest_key"),
                        row.getBoolean("sampled") ? "(keys, median and p99 are from a sample)" : ""));
        if (!list("buckets").isEmpty()) {
            section("Peak use of a key: the most that it asked for in one window, had there been no limit", table);
        }
    }

    private void section(String title, TextTable table) {
        out.println();
        out.println(title);
        table.print(out, INDENT);
    }

    private List<JsonObject> list(String name) {
        JsonArray array = report.getJsonArray(name);
        return IntStream.range(0, array.size()).mapToObj(array::getJsonObject).toList();
    }
}
