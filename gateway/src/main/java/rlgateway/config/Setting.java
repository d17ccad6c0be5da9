package rlgateway.config;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.typesafe.config.ConfigList;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigValue;
import com.typesafe.config.ConfigValueFactory;
import com.typesafe.config.ConfigValueType;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One value of the configuration, which knows its name and where it was written. */
final class Setting {
    /** Stands for a substitution that has no value and was reported as such. */
    static final String UNRESOLVED = "\0unresolved";

    private final Reading reading;
    private final String name;
    private final String kind;
    private final ConfigValue value;
    private final @Nullable Outline outline;
    private final Place place;
    /** Starts each message about one of a list's several values, which may share a line and must not be quoted. */
    private String entry = "";

    /** @param kind the name, with {@code *} for the parts that the operator chose */
    private Setting(
            Reading reading, String name, String kind, ConfigValue value, @Nullable Outline outline, Place place) {
        this.reading = reading;
        this.name = name;
        this.kind = kind;
        this.value = value;
        this.outline = outline;
        this.place = outline == null ? place : outline.place();
    }

    static Setting root(Reading reading, ConfigObject value, Outline outline) {
        return new Setting(reading, "", "", value, outline, outline.place());
    }

    Reading reading() {
        return reading;
    }

    String name() {
        return name;
    }

    String kind() {
        return kind;
    }

    Place place() {
        return place;
    }

    void error(String text) {
        reading.error(place, name, entry + text);
    }

    void warn(String text) {
        reading.warn(place, name, entry + text);
    }

    /** Null, and an error, if the reader throws a {@link Mistake}. */
    <T> @Nullable T read(Function<Setting, T> reader) {
        try {
            return reader.apply(this);
        } catch (Mistake mistake) {
            if (!mistake.text().isEmpty()) {
                error(mistake.text());
            }
            return null;
        }
    }

    boolean isBlock() {
        return value instanceof ConfigObject;
    }

    /** Whether the value is this word, in any case. */
    boolean is(String word) {
        boolean isWord = value.valueType() == ConfigValueType.STRING || value.valueType() == ConfigValueType.BOOLEAN;
        return isWord && word.equalsIgnoreCase(String.valueOf(value.unwrapped()));
    }

    /** A single value as it was written, also if it looks like a number. */
    String text() {
        String text = switch (value.valueType()) {
            case OBJECT -> throw new Mistake("is a block; write a single value");
            case LIST -> throw new Mistake("is a list; write a single value");
            case NULL -> throw new Mistake("is null; give it a value or leave it out");
            case STRING -> (String) value.unwrapped();
            case NUMBER, BOOLEAN -> value.atKey("value").getString("value");
        };
        if (text.contains(UNRESOLVED)) {
            throw Mistake.alreadyTold();
        }
        return text;
    }

    /** A relative path starts at the file that names it. */
    Path path() {
        try {
            return place.file().resolveSibling(Values.text(this));
        } catch (InvalidPathException e) {
            throw new Mistake("is not a path; name a file");
        }
    }

    /** The text of the file that this setting names. */
    String fileText() {
        if (text().contains("-----BEGIN")
                || text().strip().startsWith("{")
                || text().matches("rl-[a-z]+1\\w{20,}\\s*")) {
            throw new Mistake("holds what should be in a file; save it, and name the file here");
        }
        Path file = path();
        reading.dependsOn(file);
        try {
            return TextFiles.read(file);
        } catch (IOException e) {
            throw new Mistake(file + " " + TextFiles.whyUnreadable(e));
        }
    }

    /** The elements of a list, or else this value alone. */
    List<Setting> items() {
        if (!(value instanceof ConfigList list)) {
            return List.of(this);
        }
        List<Outline> written = outline == null ? List.of() : outline.elements();
        List<Setting> items = new ArrayList<>(list.size());
        for (int at = 0; at < list.size(); at++) {
            Outline element = written.size() == list.size() ? written.get(at) : null;
            Setting item = new Setting(reading, name, kind, list.get(at), element, placeOf(list.get(at)));
            item.entry = list.size() > 1 && !item.isBlock() ? "entry " + (at + 1) + ": " : "";
            items.add(item);
        }
        return items;
    }

    /** Those of the {@link #items} that the reader accepts. */
    <T> List<T> list(Function<Setting, T> reader) {
        return items().stream()
                .map(item -> item.read(reader))
                .filter(Objects::nonNull)
                .toList();
    }

    /** As {@link #list}, where an empty list could be taken for "all" as well as for "none". */
    <T> List<T> nonEmptyList(Function<Setting, T> reader) {
        if (value instanceof ConfigList list && list.isEmpty()) {
            throw new Mistake("is an empty list; name at least one, or leave the setting out");
        }
        return list(reader);
    }

    Section section() {
        block();
        return new Section(this);
    }

    /** The keys of a block, in the order in which they were written. */
    Set<String> keys() {
        Set<String> keys = new LinkedHashSet<>(outline == null ? Set.of() : outline.keys());
        keys.retainAll(block().keySet());
        keys.addAll(new TreeSet<>(block().keySet()));
        return keys;
    }

    @Nullable
    Setting child(String key) {
        return block().containsKey(key) ? child(key, join(name, Spelling.shown(key)), join(kind, key)) : null;
    }

    /** What stands in for a setting of this block that was left out. */
    Setting absent(String key, Object fallback) {
        return new Setting(
                reading, join(name, key), join(kind, key), ConfigValueFactory.fromAnyRef(fallback), null, place);
    }

    /** The entries of a block whose keys are names that the operator gives. */
    Map<String, Setting> named() {
        Map<String, Setting> named = new LinkedHashMap<>();
        keys().forEach(key -> named.put(key, child(key, join(name, Spelling.shown(key)), join(kind, "*"))));
        return named;
    }

    /**
     * The entries of a block whose keys are data. HOCON splits an unquoted key at its dots; here it is whole again. A
     * key may be a credential, so it is no part of the entry's name.
     */
    List<Map.Entry<String, Setting>> entries() {
        List<Map.Entry<String, Setting>> entries = new ArrayList<>();
        addEntries("", entries);
        entries.sort(Comparator.comparingInt(entry -> entry.getValue().position()));
        return entries;
    }

    private int position() {
        return outline == null ? place.line() : outline.position();
    }

    private void addEntries(String prefix, List<Map.Entry<String, Setting>> entries) {
        for (String key : keys()) {
            Setting child = child(key, name, kind);
            if (child.isBlock() && !child.block().isEmpty() && (child.outline == null || child.outline.isImplied())) {
                child.addEntries(prefix + key + ".", entries);
            } else {
                entries.add(Map.entry(prefix + key, child));
            }
        }
    }

    private Setting child(String key, String childName, String childKind) {
        ConfigValue child = requireNonNull(block().get(key));
        return new Setting(
                reading, childName, childKind, child, outline == null ? null : outline.child(key), placeOf(child));
    }

    /** For a value that came by substitution, which the outline does not follow. */
    private Place placeOf(ConfigValue child) {
        return requireNonNullElse(HoconFiles.placeOf(child.origin()), place);
    }

    private ConfigObject block() {
        if (value instanceof ConfigObject block) {
            return block;
        }
        throw is(UNRESOLVED) ? Mistake.alreadyTold() : new Mistake("is not a block; write its settings within { }");
    }

    static String join(String parent, String key) {
        return parent.isEmpty() ? key : parent + "." + key;
    }
}
