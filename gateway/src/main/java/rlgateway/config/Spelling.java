package rlgateway.config;

import java.util.Collection;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Helps with names that an operator got wrong. */
public final class Spelling {
    /** Keys and tokens are longer, so one pasted into the wrong place is not repeated in a message. */
    private static final Pattern PLAIN_NAME = Pattern.compile("[\\w .,/-]{1,31}");

    private static final int LONGEST_COMPARED = 64;

    private Spelling() {}

    /** The name, if it is fit to show. */
    static String shown(String name) {
        return PLAIN_NAME.matcher(name).matches() ? name : "(name not shown)";
    }

    /** The one of {@code known} that {@code name} is most likely a slip for, if any. */
    public static @Nullable String nearest(String name, Collection<String> known) {
        if (name.length() > LONGEST_COMPARED) {
            return null;
        }
        String typed = plain(name);
        String nearest = null;
        int least = Math.max(1, (typed.length() + 1) / 3) + 1;
        for (String candidate : known) {
            String plain = plain(candidate);
            int distance = Math.abs(plain.length() - typed.length()) >= least ? least : distance(typed, plain);
            if (distance < least) {
                least = distance;
                nearest = candidate;
            }
        }
        return nearest;
    }

    /** Without the differences of case and of word separators. */
    static String plain(String name) {
        return name.toLowerCase(Locale.ROOT).replace("_", "").replace("-", "").replace(" ", "");
    }

    /** The fewest insertions, deletions, changes and swaps of neighbours that turn one into the other. */
    private static int distance(String one, String other) {
        int[][] edits = new int[one.length() + 1][other.length() + 1];
        for (int i = 0; i <= one.length(); i++) {
            for (int j = 0; j <= other.length(); j++) {
                if (i == 0 || j == 0) {
                    edits[i][j] = i + j;
                    continue;
                }
                int change = edits[i - 1][j - 1] + (one.charAt(i - 1) == other.charAt(j - 1) ? 0 : 1);
                edits[i][j] = Math.min(change, Math.min(edits[i - 1][j], edits[i][j - 1]) + 1);
                if (i > 1
                        && j > 1
                        && one.charAt(i - 1) == other.charAt(j - 2)
                        && one.charAt(i - 2) == other.charAt(j - 1)) {
                    edits[i][j] = Math.min(edits[i][j], edits[i - 2][j - 2] + 1);
                }
            }
        }
        return edits[one.length()][other.length()];
    }
}
