package rlgateway.rules;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The paths that a location takes. */
public sealed interface PathRule {
    /** As written in the configuration. */
    String text();

    /** Whether it takes the path in any spelling. */
    boolean matches(Target target, boolean caseSensitive);

    /** Whether the part that it names is spelt as in the configuration; asked only of a target that matches. */
    boolean speltPlainly(Target target);

    /** Case-folded segments with which every matching path starts. */
    List<String> segments();

    /** @throws Refusal if no request could have this path */
    static Prefix prefix(String text) throws Refusal {
        return new Prefix(text, read(text));
    }

    /** @throws Refusal if no request could have this path */
    static Exact exact(String text) throws Refusal {
        return new Exact(text, read(text));
    }

    /** @throws com.google.re2j.PatternSyntaxException if RE2 does not accept it */
    static Regex regex(String text) {
        return new Regex(
                text,
                Pattern.compile(text, Pattern.DOTALL),
                Pattern.compile(text, Pattern.DOTALL | Pattern.CASE_INSENSITIVE),
                RequiredText.of(text));
    }

    private static Target read(String text) throws Refusal {
        if (!text.startsWith("/") || text.contains("?")) {
            throw new Refusal(400, "A path starts with a slash and has no query.");
        }
        return Target.parse(Octets.escapeUnprintable(Octets.fromText(text)));
    }

    private static List<String> segmentsOf(String path) {
        return Arrays.stream(PathSpelling.fold(path).split("/", -1))
                .filter(segment -> !segment.isEmpty())
                .toList();
    }

    /** Whole segments: {@code /api} takes {@code /api/x}, not {@code /apix}. */
    record Prefix(String text, Target named) implements PathRule {
        @Override
        public boolean matches(Target target, boolean caseSensitive) {
            return startsWith(target.path(caseSensitive), named.path(caseSensitive));
        }

        @Override
        public boolean speltPlainly(Target target) {
            return startsWith(target.rawPath(), named.rawPath());
        }

        @Override
        public List<String> segments() {
            return segmentsOf(named.path());
        }

        private static boolean startsWith(String path, String prefix) {
            int length = prefix.endsWith("/") ? prefix.length() - 1 : prefix.length();
            return length == 0
                    || (path.regionMatches(0, prefix, 0, length)
                            && (path.length() == length || path.charAt(length) == '/'));
        }
    }

    record Exact(String text, Target named) implements PathRule {
        @Override
        public boolean matches(Target target, boolean caseSensitive) {
            return target.path(caseSensitive).equals(named.path(caseSensitive));
        }

        @Override
        public boolean speltPlainly(Target target) {
            return target.rawPath().equals(named.rawPath());
        }

        @Override
        public List<String> segments() {
            return segmentsOf(named.path());
        }
    }

    record Regex(String text, Pattern sameCase, Pattern anyCase, RequiredText required) implements PathRule {
        /** An anchored run of whole literal segments, whose last slash no quantifier follows. */
        private static final Pattern LITERAL_START = Pattern.compile("^\\^((?:/[\\w-]+)+)/[^?*{]");

        @Override
        public boolean matches(Target target, boolean caseSensitive) {
            return find(target, caseSensitive) != null;
        }

        @Override
        public boolean speltPlainly(Target target) {
            return sameCase.matcher(target.rawPath()).find();
        }

        @Override
        public List<String> segments() {
            Matcher start = LITERAL_START.matcher(text);
            return !hasTopLevelChoice() && start.find() ? segmentsOf(start.group(1)) : List.of();
        }

        /** Errs towards yes, which only costs speed. */
        private boolean hasTopLevelChoice() {
            return text.contains("|");
        }

        public Set<String> groupNames() {
            return sameCase.namedGroups().keySet();
        }

        /** A final slash makes no difference to a path, so the regex may be written with or without one. */
        @Nullable
        Matcher find(Target target, boolean caseSensitive) {
            if (!required.mayBeIn(target)) {
                return null;
            }
            Pattern pattern = caseSensitive ? sameCase : anyCase;
            String path = target.path(caseSensitive);
            Matcher matcher = pattern.matcher(path);
            return matcher.find()
                            || (path.length() > 1 && matcher.reset(path + "/").find())
                    ? matcher
                    : null;
        }
    }
}
