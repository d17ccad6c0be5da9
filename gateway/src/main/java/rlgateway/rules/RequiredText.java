package rlgateway.rules;

import com.google.re2j.Pattern;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/**
 * Pieces of text that every path which a regex takes must hold. Looking for them rules most paths out in a fiftieth of
 * the time that RE2/J needs. Whatever is not plainly required is left out, which only costs speed.
 *
 * @param pieces in lower case, longest first
 */
public record RequiredText(List<String> pieces) {
    /** Quoted runs and escapes that go on after their letter; and flags, which a quantifier reaches across. */
    private static final Pattern UNREAD = Pattern.compile("(?s)\\\\[QxpP0-9]|.\\(\\?[a-zA-Z-]*\\)");

    private static final Pattern CLASS = Pattern.compile("(?s)\\[\\^?\\]?(?:\\\\.|[^\\]])*\\]");

    /** @param regex one that RE2 accepts */
    static RequiredText of(String regex) {
        String outline = UNREAD.matcher(regex).find() ? "" : outline(regex);
        List<String> pieces = new ArrayList<>();
        StringBuilder piece = new StringBuilder();
        for (int at = 0; at < outline.length(); at++) {
            char next = outline.charAt(at);
            if (next == '|') {
                return new RequiredText(List.of());
            }
            boolean escaped = next == '\\';
            next = escaped ? outline.charAt(++at) : next;
            if (next < 0x7F && (escaped ? !Character.isLetter(next) : "^$.?*+{".indexOf(next) < 0)) {
                piece.append(next);
                continue;
            }
            if (!escaped && "?*{".indexOf(next) >= 0) {
                piece.setLength(Math.max(0, piece.length() - 1));
            }
            while (next == '{' && at + 1 < outline.length() && "0123456789,}".indexOf(outline.charAt(at + 1)) >= 0) {
                at++;
            }
            end(piece, pieces);
        }
        end(piece, pieces);
        pieces.sort(Comparator.comparingInt(String::length).reversed());
        return new RequiredText(List.copyOf(pieces));
    }

    /** The regex with a dot in place of each class and group. */
    private static String outline(String regex) {
        StringBuilder outline = new StringBuilder();
        int depth = 0;
        for (int at = 0; at < regex.length(); at++) {
            String part = regex.substring(at, regex.charAt(at) == '\\' ? ++at + 1 : at + 1);
            if (part.equals("[")) {
                var wholeClass = CLASS.matcher(regex.substring(at));
                if (!wholeClass.lookingAt() || wholeClass.group().indexOf('[', 1) > 0) {
                    return "";
                }
                at += wholeClass.end() - 1;
            }
            depth += part.equals("(") ? 1 : part.equals(")") ? -1 : 0;
            if (depth == 0) {
                outline.append(part.equals("[") || part.equals(")") ? "." : part);
            }
        }
        return outline.toString();
    }

    /** A path is also tried with a final slash, so a piece does not insist on one. */
    private static void end(StringBuilder piece, List<String> pieces) {
        int length = piece.length() - (piece.toString().endsWith("/") ? 1 : 0);
        if (length > 0) {
            pieces.add(piece.substring(0, length).toLowerCase(Locale.ROOT));
        }
        piece.setLength(0);
    }

    /** False only if the regex cannot match. RE2 has its own ideas of case beyond ASCII, so it judges those paths. */
    boolean mayBeIn(Target target) {
        for (int at = 0; at < pieces.size(); at++) {
            if (!target.foldedPath().contains(pieces.get(at))) {
                return !Octets.isAscii(target.path());
            }
        }
        return true;
    }
}
