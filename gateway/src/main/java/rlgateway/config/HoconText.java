package rlgateway.config;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A cursor over the text of one HOCON file. It never fails: syntax is for the parser to judge. */
final class HoconText {
    private static final char END = 0;

    private final Path file;
    private final String text;
    private int at;
    private int line = 1;

    HoconText(Path file, String text) {
        this.file = file;
        this.text = text;
    }

    Place place() {
        return new Place(file, line);
    }

    boolean atEnd() {
        return at >= text.length();
    }

    char peek() {
        return atEnd() ? END : text.charAt(at);
    }

    boolean atOneOf(String characters) {
        return characters.indexOf(peek()) >= 0;
    }

    boolean sees(String next) {
        return text.startsWith(next, at);
    }

    boolean sees(Pattern next) {
        return !atEnd() && next.matcher(text).region(at, text.length()).lookingAt();
    }

    boolean take(String next) {
        boolean there = sees(next);
        at += there ? next.length() : 0;
        return there;
    }

    /** Takes a word that white space follows. */
    boolean takeWord(String word) {
        int end = at + word.length();
        return end < text.length() && (isSpace(text.charAt(end)) || text.charAt(end) == '"') && take(word);
    }

    char next() {
        char next = peek();
        at++;
        line += next == '\n' ? 1 : 0;
        return next;
    }

    boolean atComment() {
        return sees("#") || sees("//");
    }

    /** Whether the comment that starts here looks like more of the word before it. */
    boolean atGluedComment() {
        int after = at + (sees("#") ? 1 : 2);
        return atComment() && after < text.length() && !isSpace(text.charAt(after));
    }

    boolean atSpace() {
        return isSpace(peek());
    }

    private static boolean isSpace(char letter) {
        return Character.isWhitespace(letter) || Character.isSpaceChar(letter) || letter == '\uFEFF';
    }

    void skipSpacesInLine() {
        while (atSpace() && peek() != '\n') {
            next();
        }
    }

    /** Skips white space, line ends and comments. */
    void skipBlank() {
        while (atSpace() || atComment()) {
            if (atComment()) {
                until("\n");
            } else {
                next();
            }
        }
    }

    /** Takes the text up to one of these characters. */
    String until(String stops) {
        int start = at;
        while (!atEnd() && !atOneOf(stops)) {
            next();
        }
        return text.substring(Math.min(start, text.length()), Math.min(at, text.length()));
    }

    /** Takes the quoted string that starts here; null if it is not closed. */
    @Nullable
    String quoted() {
        StringBuilder value = new StringBuilder();
        if (take("\"\"\"")) {
            while (!atEnd() && !(sees("\"\"\"") && !sees("\"\"\"\""))) {
                value.append(next());
            }
            return take("\"\"\"") ? value.toString() : null;
        }
        next();
        while (!atEnd() && !atOneOf("\"\n")) {
            value.append(take("\\") ? escaped() : next());
        }
        return take("\"") ? value.toString() : null;
    }

    private char escaped() {
        if (sees("u")
                && at + 5 <= text.length()
                && text.substring(at + 1, at + 5).chars().allMatch(HexFormat::isHexDigit)) {
            at += 5;
            return (char) HexFormat.fromHexDigits(text, at - 4, at);
        }
        char letter = next();
        int control = "bfnrt".indexOf(letter);
        return control < 0 ? letter : "\b\f\n\r\t".charAt(control);
    }

    /** Takes a path such as {@code a."b.c"}, up to one of the stops. */
    List<String> path(String stops) {
        List<String> keys = new ArrayList<>();
        StringBuilder key = new StringBuilder();
        int significant = 0;
        while (!atEnd() && !atOneOf(stops) && !atComment() && !sees("+=")) {
            if (take(".")) {
                keys.add(key.toString());
                key.setLength(0);
                significant = 0;
            } else if (atSpace()) {
                key.append(next());
            } else {
                key.append(sees("\"") ? requireNonNullElse(quoted(), "") : String.valueOf(next()));
                significant = key.length();
            }
        }
        keys.add(key.substring(0, significant));
        return keys;
    }
}
