package rlgateway.app.offline.cases;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import rlgateway.app.offline.Answer;
import rlgateway.app.offline.Result;
import rlgateway.app.offline.TextTable;
import rlgateway.app.offline.Visit;
import rlgateway.config.Quantities;
import rlgateway.config.Spelling;
import rlgateway.rules.settings.Configuration;
import rlgateway.rules.settings.EngineSettings;

/**
 * Reads {@code [TIME] [Nx] METHOD URL [DETAIL]... => VERDICT [FACT]...} and {@code [TIME] engine down|up}. A mistake is
 * an {@code IllegalArgumentException} with a message for the operator.
 */
final class StepReader {
    private static final String ARROW = "=>";
    private static final String CLAIM = "claim.";
    private static final List<String> DETAILS = List.of("from", "every", "takes", "reply", "used");
    private static final List<String> FACTS =
            List.of("status", "by", "retry-after", "shadow", "waited", "location", "outcome");
    private static final Pattern COUNT = Pattern.compile("([0-9]+)[xX]");
    private static final Pattern HEADER = Pattern.compile("[\\w-]+:.*");
    /** Keeps every time within what a clock of nanoseconds can hold. */
    private static final long LATEST_MILLIS = Duration.ofDays(3660).toMillis();

    private final Configuration configuration;
    private long nowMillis;

    StepReader(Configuration configuration) {
        this.configuration = configuration;
    }

    void startCase() {
        nowMillis = 0;
    }

    Case.Step read(int line, String text) {
        Deque<String> words = Words.of(text);
        if (words.getFirst().matches("[+0-9].*")
                && !COUNT.matcher(words.getFirst()).matches()) {
            moveTo(words.removeFirst());
        }
        if ("engine".equalsIgnoreCase(words.peekFirst())) {
            return engineChange(String.join(" ", words).toLowerCase(Locale.ROOT));
        }
        Matcher repeat = COUNT.matcher(requireNonNullElse(words.peekFirst(), ""));
        int count = 1;
        if (repeat.matches()) {
            count = (int) number("the count", repeat.group(1), 1, 1_000_000);
            words.removeFirst();
        }
        if (List.copyOf(words).indexOf(ARROW) < 2) {
            throw mistake("this is no request with a verdict; write one such as GET /path => allow");
        }
        return requests(line, count, words);
    }

    private void moveTo(String time) {
        boolean relative = time.startsWith("+");
        long millis = millis("the time", time.substring(relative ? 1 : 0)) + (relative ? nowMillis : 0);
        if (millis < nowMillis) {
            throw mistake("the clock already stands at " + Expectation.duration(nowMillis)
                    + "; write a later time, or +" + time + " for that long after the line before");
        }
        moveTo(millis);
    }

    private void moveTo(long millis) {
        if (millis > LATEST_MILLIS) {
            throw mistake("the case lasts longer than ten years; shorten it");
        }
        nowMillis = millis;
    }

    private Case.Step engineChange(String words) {
        if (!words.equals("engine down") && !words.equals("engine up")) {
            throw mistake("this is no change of the engine; write engine down or engine up");
        }
        if (configuration.engine().store() instanceof EngineSettings.Local) {
            throw mistake("the local engine is never down; remove this line");
        }
        return new Case.EngineChange(nowMillis, words.endsWith("down"));
    }

    private Case.Requests requests(int line, int count, Deque<String> words) {
        String method = words.removeFirst();
        String url = words.removeFirst();
        List<String> headers = new ArrayList<>();
        Map<String, String> claims = new HashMap<>();
        Map<String, String> details = new HashMap<>();
        for (String word = words.removeFirst(); !word.equals(ARROW); word = words.removeFirst()) {
            if (HEADER.matcher(word).matches()) {
                headers.add(word);
            } else if (word.startsWith(CLAIM) && word.contains("=")) {
                claims.put(word.substring(CLAIM.length(), word.indexOf('=')), word.substring(word.indexOf('=') + 1));
            } else {
                addPair(word, DETAILS, details, "put a header in quotes, as in \"Name: value\"");
            }
        }
        Case.Requests step = new Case.Requests(
                line,
                nowMillis,
                count,
                millis("every", details.getOrDefault("every", "0s")),
                Visit.typed(method, url, headers, details.getOrDefault("from", Visit.DEFAULT_PEER), claims),
                new Answer(
                        (int) number("reply", details.getOrDefault("reply", "200"), 100, 599),
                        millis("takes", details.getOrDefault("takes", "0s")),
                        details.containsKey("used")
                                ? number("used", details.get("used"), 0, Long.MAX_VALUE)
                                : Answer.UNKNOWN),
                expectation(words));
        moveTo(step.millisOf(count));
        return step;
    }

    private Expectation expectation(Deque<String> words) {
        String verdict = requireNonNullElse(words.pollFirst(), "");
        Result.Fate fate = Stream.of(Result.Fate.values())
                .filter(each -> each.name().equalsIgnoreCase(verdict))
                .findAny()
                .orElseThrow(() -> mistake("there is no verdict after =>; write allow, deny or refuse"));
        Map<String, String> facts = new LinkedHashMap<>();
        words.forEach(word -> addPair(word, FACTS, facts, "write NAME=VALUE without spaces"));
        facts.replaceAll((name, value) -> switch (name) {
            case "by", "shadow" -> rules(value);
            case "waited" -> Expectation.duration(millis(name, value));
            case "status" -> Long.toString(number(name, value, 100, 599));
            case "retry-after" ->
                Long.toString(
                        value.matches("[0-9]+") ? number(name, value, 0, LATEST_MILLIS) : millis(name, value) / 1000);
            default -> value;
        });
        return new Expectation(fate, facts);
    }

    private String rules(String names) {
        List<String> rules = names.equals(Expectation.NONE) ? List.of() : List.of(names.split(",", -1));
        for (String rule : rules) {
            if (!configuration.buckets().containsKey(rule)
                    && !configuration.guards().containsKey(rule)) {
                List<String> known = Stream.concat(
                                configuration.buckets().keySet().stream(), configuration.guards().keySet().stream())
                        .toList();
                throw mistake("\"" + TextTable.printable(rule) + "\" is no bucket or guard; "
                        + suggestion(rule, known, "name those of the configuration, with commas between them"));
            }
        }
        return Expectation.names(rules);
    }

    /** The word may be part of a credential, so no message repeats it. */
    private static void addPair(String word, List<String> names, Map<String, String> pairs, String advice) {
        int equals = word.indexOf('=');
        String name = word.substring(0, Math.max(0, equals)).toLowerCase(Locale.ROOT);
        if (!names.contains(name)) {
            throw mistake("a word here starts with none of " + String.join("=, ", names) + "=; "
                    + suggestion(name, names, advice));
        }
        if (pairs.put(name, word.substring(equals + 1)) != null) {
            throw mistake(name + "= is given twice; keep one");
        }
    }

    private static String suggestion(String name, List<String> known, String otherwise) {
        String nearest = Spelling.nearest(name, known);
        return nearest == null ? otherwise : "did you mean " + nearest + "?";
    }

    private static long millis(String what, String text) {
        long millis = Quantities.millisOf(text);
        if (millis < 0 || millis > LATEST_MILLIS) {
            throw mistake(what + " is not a duration; write one with a unit, such as 400ms or 61s");
        }
        return millis;
    }

    private static long number(String what, String text, long least, long most) {
        long number = text.matches("[0-9]{1,18}") ? Long.parseLong(text) : -1;
        if (number < least || number > most) {
            throw mistake(what + " is out of range; write a whole number from " + least + " to " + most);
        }
        return number;
    }

    private static IllegalArgumentException mistake(String message) {
        return new IllegalArgumentException(message);
    }
}
