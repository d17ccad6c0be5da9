package rlgateway.config;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Compiles the operator's regular expressions, which RE2 runs in linear time. */
final class Regexes {
    private static final int LONGEST = 16_384;
    private static final int MOST_GROUPS_OPEN = 100;
    /** RE2/J writes every repeat out, so nested counts multiply. */
    private static final long MOST_STEPS = 100_000;

    private static final Pattern TOKEN = Pattern.compile("\\{([0-9]{1,4})(?:,([0-9]{0,4}))?}|\\\\.|.", Pattern.DOTALL);

    private Regexes() {}

    static <T> T compile(String regex, Function<String, T> compiler) {
        if (regex.length() > LONGEST || isTooLarge(regex)) {
            throw new Mistake("the regex is too large; split it up, or use smaller repeat counts");
        }
        try {
            return compiler.apply(regex);
        } catch (com.google.re2j.PatternSyntaxException e) {
            throw new Mistake("the regex is invalid (" + e.getDescription()
                    + "); write it in RE2 syntax, which has no look-around or back-references");
        }
    }

    private static boolean isTooLarge(String regex) {
        Deque<Long> outer = new ArrayDeque<>();
        long steps = 0;
        long last = 0;
        boolean inClass = false;
        Matcher token = TOKEN.matcher(regex);
        while (token.find() && steps <= MOST_STEPS && outer.size() <= MOST_GROUPS_OPEN) {
            String text = token.group();
            if (inClass) {
                inClass = !text.equals("]");
            } else if (token.group(1) != null) {
                String most = token.group(2) == null || token.group(2).isEmpty() ? token.group(1) : token.group(2);
                long repeated = last * Math.max(1, Long.parseLong(most));
                steps += repeated - last;
                last = repeated;
            } else if (text.equals("(")) {
                outer.push(steps);
                steps = 0;
            } else if (text.equals(")") && !outer.isEmpty()) {
                last = steps;
                steps += outer.pop();
            } else {
                inClass = text.equals("[");
                last = 1;
                steps++;
            }
        }
        return steps > MOST_STEPS || outer.size() > MOST_GROUPS_OPEN;
    }
}
