package rlgateway.config;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.regex.Pattern;

/** The things of one kind that the operator names, such as buckets, and which of them are in use. */
final class Definitions<T> {
    /** A name goes into headers, log fields and metric labels as it is. */
    private static final Pattern NAME = Pattern.compile("\\w[\\w.-]{0,63}");

    private final String block;
    private final Map<String, Setting> written;
    private final Map<String, T> values = new LinkedHashMap<>();
    private final Set<String> used = new HashSet<>();

    /** @param reader may throw a {@link Mistake} */
    Definitions(Section root, String block, BiFunction<String, Setting, T> reader) {
        this.block = block;
        this.written = requireNonNullElse(root.optional(block, Setting::named), Map.of());
        written.forEach((name, setting) -> {
            if (!NAME.matcher(name).matches()) {
                setting.error("is not a name; use up to 64 letters, digits, hyphens, dots and underscores");
                return;
            }
            T value = setting.read(unused -> reader.apply(name, setting));
            if (value != null) {
                values.put(name, value);
            }
        });
    }

    Set<String> names() {
        return written.keySet();
    }

    Map<String, T> all() {
        return Collections.unmodifiableMap(values);
    }

    Setting definitionOf(String name) {
        return requireNonNull(written.get(name));
    }

    /** What the setting names, which is thereby in use. */
    T use(Setting reference) {
        T value = find(reference);
        used.add(Values.word(reference));
        return value;
    }

    void markUsed(String name) {
        used.add(name);
    }

    T find(Setting reference) {
        String name = Values.word(reference);
        if (!written.containsKey(name)) {
            throw unknown(reference, written.keySet());
        }
        T value = values.get(name);
        if (value == null) {
            used.add(name);
            throw Mistake.alreadyTold();
        }
        return value;
    }

    Mistake unknown(Setting reference, Collection<String> known) {
        String name = Values.word(reference);
        return new Mistake(Spelling.shown(name) + " is not among the " + block + "; "
                + reference.reading().suggest(name, known, "define it in " + block + " { }"));
    }

    boolean isUsed(String name) {
        return used.contains(name);
    }

    void warnOfUnused(String advice) {
        values.keySet().stream()
                .filter(name -> !used.contains(name))
                .forEach(name -> definitionOf(name).warn("nothing uses it; " + advice + ", or remove it"));
    }
}
