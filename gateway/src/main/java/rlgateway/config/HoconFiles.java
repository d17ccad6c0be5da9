package rlgateway.config;

import static java.util.Objects.requireNonNullElse;

import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigOrigin;
import com.typesafe.config.ConfigResolveOptions;
import com.typesafe.config.ConfigResolver;
import com.typesafe.config.ConfigUtil;
import com.typesafe.config.ConfigValue;
import com.typesafe.config.ConfigValueFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import rlgateway.rules.Variable;

/** Turns a file and those it includes into one resolved block, within bounds and without showing any value. */
final class HoconFiles {
    private static final int MOST_FILES = 1000;
    private static final int DEEPEST_INCLUDE = 16;
    /** The parser's time grows with the square of their number. */
    private static final int MOST_SUBSTITUTIONS = 20_000;

    /** A replaced value within these changes what is limited. */
    private static final Set<String> RULES =
            Set.of("buckets", "groups", "guards", "trackers", "variables", "defaults", "locations");
    /** One file may tune what another defines, but replacing one of these drops or redefines a rule. */
    private static final Set<String> DEFINING =
            Set.of("locations", "buckets", "guards", "reports", "allow", "key", "tracker", "by");

    private record Substitution(Place place, KeyPath path, boolean optional) {}

    private final Reading reading;
    private final Map<Path, String> texts = new HashMap<>();
    private final Deque<Path> including = new ArrayDeque<>();
    private final Map<String, Substitution> substitutions = new HashMap<>();
    private final Set<String> substituted = new HashSet<>();
    private int outlines;
    private int includes;
    private int substitutionCount;
    private long characters;
    private boolean unparsable;
    private boolean abandoned;

    private HoconFiles(Reading reading) {
        this.reading = reading;
    }

    static Section read(Path file, Reading reading) throws InvalidConfiguration {
        HoconFiles files = new HoconFiles(reading);
        Place start = new Place(file, 1);
        Outline outline = files.outline(start);
        files.scan(file, outline, KeyPath.ROOT, why -> files.syntaxError(new Place(file, 0), "", "the file " + why));
        try {
            if (!files.unparsable && outline.expandedSize(outline, Integer.MAX_VALUE) > 4L * TextFiles.MOST_BYTES) {
                files.abandon(start, "substitutions make the configuration larger than 64 MiB; repeat less");
            }
            if (!files.unparsable) {
                Section root =
                        Setting.root(reading, files.resolve(file), outline).section();
                // A name that a substitution uses is a constant of the operator's own.
                files.substituted.forEach(root::excuse);
                return root;
            }
        } catch (ConfigException e) {
            reading.error(requireNonNullElse(placeOf(e.origin()), start), "", explain(e));
        } catch (StackOverflowError e) {
            reading.error(start, "", "too many substitutions or += build on each other; write the values out");
        }
        throw reading.failure();
    }

    /** The parser's own messages quote the file, secrets included. */
    private static String explain(ConfigException failure) {
        String message = String.valueOf(failure.getMessage());
        if (failure instanceof ConfigException.UnresolvedSubstitution) {
            return "a ${...} depends on itself; give it a value of its own";
        }
        if (failure instanceof ConfigException.WrongType) {
            return "a list, a block or text is joined with another kind of value; put a comma or line end between them";
        }
        if (message.contains("backslash followed by") || message.contains("\\u")) {
            return "a backslash within quotes starts an escape; write it twice, or use \"\"\"triple quotes\"\"\"";
        }
        if (message.contains("Reserved character") || message.contains("'$' not followed by")) {
            return "a name or value holds a character that HOCON reserves; put it in double quotes";
        }
        return "this is not valid HOCON; write NAME = VALUE, check commas and brackets, and if a name or value has"
                + " punctuation put it in double quotes";
    }

    static @Nullable Place placeOf(@Nullable ConfigOrigin origin) {
        if (origin == null || origin.lineNumber() < 1 || origin.description().startsWith("merge of ")) {
            return null;
        }
        return new Place(Path.of(origin.withLineNumber(-1).description()), origin.lineNumber());
    }

    private ConfigObject resolve(Path file) {
        ConfigResolver environment = new ConfigResolver() {
            @Override
            public @Nullable ConfigValue lookup(String path) {
                return fromEnvironment(ConfigUtil.splitPath(path));
            }

            @Override
            public ConfigResolver withFallback(ConfigResolver fallback) {
                return this;
            }
        };
        return Includer.parse(file, texts)
                .toConfig()
                .resolve(ConfigResolveOptions.noSystem().appendResolver(environment))
                .root();
    }

    /** @param path in an included file, the parser puts the place of the include before it */
    private @Nullable ConfigValue fromEnvironment(List<String> path) {
        for (int start = 0; start < path.size(); start++) {
            String name = String.join(".", path.subList(start, path.size()));
            Substitution use = substitutions.get(name);
            if (use == null) {
                continue;
            }
            String value = reading.environment(name);
            if (value == null && !use.optional()) {
                String advice = Variable.builtIn(name) != null
                        ? "it is a variable of the request, so put it in double quotes"
                        : "set it, or write ${?...} if it may be missing";
                error(
                        use.place(),
                        use.path(),
                        "${" + Spelling.shown(name) + "} is neither a setting nor in the environment; " + advice);
                value = Setting.UNRESOLVED;
            }
            return value == null ? null : ConfigValueFactory.fromAnyRef(value);
        }
        return null;
    }

    private void scan(Path file, Outline into, KeyPath path, Consumer<String> unreadable) {
        reading.dependsOn(file);
        try {
            String text = TextFiles.read(file);
            texts.put(file, text);
            if (withinSize(new Place(file, 1), text.length())) {
                including.push(file.toAbsolutePath().normalize());
                new OutlineScanner(this, new HoconText(file, text)).scan(into, path);
                including.pop();
            }
        } catch (IOException e) {
            unreadable.accept(TextFiles.whyUnreadable(e));
        }
    }

    private boolean withinSize(Place place, long more) {
        characters += more;
        if (characters > TextFiles.MOST_BYTES) {
            abandon(place, "the configuration is larger than 16 MiB; move long tables into CSV files");
        }
        return !abandoned;
    }

    void include(Place place, String name, Outline into, KeyPath path) {
        if (name.contains("*") || name.contains("\0")) {
            syntaxError(place, "include", "patterns are not expanded; include each file by its name");
            return;
        }
        Path file = Includer.locate(place.file(), name);
        if (including.contains(file.toAbsolutePath().normalize())) {
            syntaxError(place, "include", file + " includes itself; remove this include");
        } else if (++includes > MOST_FILES || including.size() > DEEPEST_INCLUDE) {
            abandon(
                    place,
                    "more than " + MOST_FILES + " includes, or " + DEEPEST_INCLUDE + " within each other; use fewer");
        } else {
            scan(file, into, path, why -> syntaxError(place, "include", file + " " + why));
        }
    }

    Outline outline(Place place) {
        return new Outline(place, outlines++);
    }

    void extend(Outline value, Outline earlier) {
        if (withinSize(value.place(), earlier.parts())) {
            value.extend(earlier);
        }
    }

    void substitution(Place place, KeyPath path, List<String> target, boolean optional) {
        countSubstitution(place);
        substitutions.merge(
                String.join(".", target),
                new Substitution(place, path, optional),
                (first, later) -> first.optional() ? later : first);
        if (path.keys().isEmpty() || !path.first().equals(target.get(0))) {
            substituted.add(target.get(0));
        }
    }

    void countSubstitution(Place place) {
        if (++substitutionCount > MOST_SUBSTITUTIONS) {
            abandon(place, "there are more than " + MOST_SUBSTITUTIONS + " substitutions; use defaults instead");
        }
    }

    void replaced(KeyPath path, Place earlier, Place later) {
        boolean sameFile = earlier.file().equals(later.file());
        boolean rule = RULES.contains(path.first());
        String text = "is set twice, and HOCON would drop the value "
                + (sameFile ? "on line " + earlier.line() : "at " + earlier)
                + (path.last().equals("locations") ? "; make one list, or add with locations += { }" : "; keep one");
        if (rule && (sameFile || DEFINING.contains(path.last()) || path.first().equals("groups"))) {
            error(later, path, text);
        } else if (sameFile) {
            reading.warn(later, path.shown(), text);
        }
    }

    void error(Place place, KeyPath path, String text) {
        reading.error(place, path.shown(), text);
    }

    /** An error after which the parser's result would mislead. */
    void syntaxError(Place place, String setting, String text) {
        if (!abandoned) {
            reading.error(place, setting, text);
            unparsable = true;
        }
    }

    /** An error after which scanning on would mislead too. */
    void abandon(Place place, KeyPath path, String text) {
        syntaxError(place, path.shown(), text);
        abandoned = true;
    }

    void abandon(Place place, String text) {
        abandon(place, KeyPath.ROOT, text);
    }

    boolean abandoned() {
        return abandoned;
    }
}
