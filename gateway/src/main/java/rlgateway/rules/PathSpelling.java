package rlgateway.rules;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Reduces the many spellings that backends read as one path to a single one, and refuses those they disagree on. */
final class PathSpelling {
    private PathSpelling() {}

    /** Whether there is nothing to resolve or normalise, as in most requests. */
    static boolean isNormal(String path) {
        char previous = 0;
        for (int at = 0; at < path.length(); at++) {
            char letter = path.charAt(at);
            if (letter == '%'
                    || letter == ';'
                    || letter == '\\'
                    || (previous == '/' && (letter == '/' || letter == '.'))) {
                return false;
            }
            previous = letter;
        }
        return previous != '/' || path.length() == 1;
    }

    static String resolveDots(String rawPath) throws Refusal {
        List<String> kept = new ArrayList<>();
        boolean endsInDots = false;
        for (String segment : rawPath.substring(1).split("/", -1)) {
            endsInDots = isDots(segment);
            if (!endsInDots) {
                check(segment);
                kept.add(segment);
            } else if (segment.length() == 2) {
                if (kept.isEmpty()) {
                    throw new Refusal(400, "The path climbs above the root.");
                }
                kept.remove(kept.size() - 1);
            }
        }
        if (endsInDots) {
            kept.add("");
        }
        return "/" + String.join("/", kept);
    }

    private static void check(String segment) throws Refusal {
        if (segment.indexOf('\\') >= 0) {
            throw new Refusal(400, "The path holds a backslash.");
        }
        for (int at = segment.indexOf('%'); at >= 0; at = segment.indexOf('%', at + 1)) {
            if (Octets.escapeAt(segment, at) <= 0) {
                throw new Refusal(400, "The path holds %00 or a broken escape.");
            }
        }
        for (String piece : pieces(segment)) {
            if (isDots(piece)) {
                throw new Refusal(400, "The path holds a dot segment in disguise.");
            }
        }
    }

    static String normalise(String rawPath) {
        StringBuilder path = new StringBuilder(rawPath.length());
        for (String segment : rawPath.split("/", -1)) {
            // Parameters go before decoding, as in servlet containers: an escaped slash within them starts no segment.
            for (String piece : pieces(withoutParameters(segment))) {
                path.append('/').append(piece);
            }
        }
        return path.isEmpty() ? "/" : Octets.toText(path.toString());
    }

    /** The non-empty segments that a backend which decodes first would see in one raw segment. */
    private static List<String> pieces(String segment) {
        List<String> pieces = new ArrayList<>(1);
        for (String decoded : Octets.unescape(segment).replace('\\', '/').split("/", -1)) {
            String piece = withoutParameters(decoded);
            if (!piece.isEmpty()) {
                pieces.add(piece);
            }
        }
        return pieces;
    }

    /** Cuts the first {@code count} segments, as {@link #normalise} counts them, from a raw path. */
    static String dropSegments(String rawPath, int count) {
        int left = count;
        int start = 0;
        int separator = 1;
        boolean inParameters = false;
        for (int at = 1; left > 0 && at < rawPath.length(); at++) {
            char letter = rawPath.charAt(at);
            int escaped = inParameters ? -1 : Octets.escapeAt(rawPath, at);
            if (letter == '/' || escaped == '/' || escaped == '\\') {
                left -= pieces(withoutParameters(rawPath.substring(start + separator, at)))
                        .size();
                start = at;
                separator = letter == '/' ? 1 : 3;
            }
            inParameters = letter == ';' || (inParameters && letter != '/');
        }
        return left > 0 ? "/" : "/" + rawPath.substring(start + separator);
    }

    /** Upper case first, so that letters such as the long s meet the ASCII ones that some backends take them for. */
    static String fold(String path) {
        if (Octets.isAscii(path)) {
            return path.toLowerCase(Locale.ROOT);
        }
        StringBuilder folded = new StringBuilder(path.length());
        path.codePoints().forEach(point -> folded.appendCodePoint(Character.toLowerCase(Character.toUpperCase(point))));
        return folded.toString();
    }

    private static String withoutParameters(String segment) {
        int semicolon = segment.indexOf(';');
        return semicolon < 0 ? segment : segment.substring(0, semicolon);
    }

    private static boolean isDots(String segment) {
        return segment.equals(".") || segment.equals("..");
    }
}
