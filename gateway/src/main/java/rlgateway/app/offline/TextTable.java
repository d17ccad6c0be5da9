package rlgateway.app.offline;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Columns that line up: numbers to the right, text to the left. */
public final class TextTable {
    private final List<List<Object>> rows = new ArrayList<>();

    public TextTable row(Object... cells) {
        rows.add(List.of(cells));
        return this;
    }

    /** Text from a log or a command line must not steer the terminal. */
    public static String printable(String text) {
        return text.replaceAll("[\\p{Cc}\\p{Cf}\\p{Cs}]", "?");
    }

    private static String text(Object cell) {
        return cell instanceof Number number
                ? String.format(Locale.ROOT, "%,d", number.longValue())
                : printable(cell.toString());
    }

    public void print(PrintWriter out, String indent) {
        Map<Integer, Integer> widths = new HashMap<>();
        Set<Integer> numeric = new HashSet<>();
        for (List<Object> row : rows) {
            for (int at = 0; at < row.size(); at++) {
                widths.merge(at, text(row.get(at)).length(), Math::max);
                if (row.get(at) instanceof Number) {
                    numeric.add(at);
                }
            }
        }
        for (List<Object> row : rows) {
            StringBuilder line = new StringBuilder(indent);
            for (int at = 0; at < row.size(); at++) {
                String text = text(row.get(at));
                String padding = " ".repeat(widths.getOrDefault(at, 0) - text.length());
                line.append(numeric.contains(at) ? padding + text : text + padding)
                        .append("  ");
            }
            out.println(line.toString().stripTrailing());
        }
    }
}
