package rlgateway.config;

import static java.util.Objects.requireNonNullElse;

import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigObject;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A block of settings. Whatever no reader asks for is an unknown setting. A wrong value is reported and replaced by the
 * default, or by nothing, so that reading goes on and finds the other errors too.
 */
final class Section {
    /** Settings that other limiters have, and what takes their place. */
    private static final Map<String, String> FOREIGN = Map.of(
            "burst",
            "a rate's whole limit may be spent at once, so write \"20/2s\" for 10 a second in bursts of 20, and give"
                    + " the bucket wait = 1s to queue what is over",
            "nodelay",
            "nothing is delayed unless a bucket has wait, so remove it",
            "delay",
            "to queue requests that are over the rate, give the bucket wait = 1s");

    private final Setting block;
    private final Map<String, String> defaults = new LinkedHashMap<>();
    private final Set<String> excused = new HashSet<>();

    Section(Setting block) {
        this.block = block;
        block.reading().opened(this);
    }

    /** A block outside any file, which gives a reader its defaults. */
    static Section empty() {
        return of(ConfigFactory.empty().root());
    }

    /** Settings that come from no file. */
    static Section of(ConfigObject settings) {
        Outline nowhere = new Outline(new Place(Path.of(""), 0), 0);
        return Setting.root(new Reading(Map.of()), settings, nowhere).section();
    }

    /** The keys that a reader asks for. */
    static Set<String> keysReadBy(Consumer<Section> reader) {
        Section empty = empty();
        reader.accept(empty);
        return empty.defaults.keySet();
    }

    Reading reading() {
        return block.reading();
    }

    /** The block as a whole, for a message that concerns no single setting. */
    Setting whole() {
        return block;
    }

    @Nullable
    Setting find(String key) {
        defaults.putIfAbsent(key, "");
        return block.child(key);
    }

    boolean has(String key) {
        return find(key) != null;
    }

    /** The setting, or else the block under its name, for a message. */
    Setting at(String key) {
        Setting setting = block.child(key);
        return setting != null ? setting : block.absent(key, "");
    }

    /** @param fallback the default, as an operator would write it */
    <T> T get(String key, Function<Setting, T> reader, String fallback) {
        T value = optional(key, reader);
        defaults.put(key, fallback);
        return value != null ? value : reader.apply(block.absent(key, fallback));
    }

    <T> @Nullable T optional(String key, Function<Setting, T> reader) {
        Setting setting = find(key);
        return setting == null ? null : setting.read(reader);
    }

    /** Null after an error. */
    <T> @Nullable T required(String key, Function<Setting, T> reader, String example) {
        if (!has(key)) {
            at(key).error("is missing; add it, as in " + key + " = " + example);
        }
        return optional(key, reader);
    }

    /** One value or a list of them; empty if the setting is left out. */
    <T> List<T> list(String key, Function<Setting, T> reader) {
        Setting setting = find(key);
        return setting == null ? List.of() : setting.list(reader);
    }

    /** One value or a list of at least one; empty if the setting is left out. */
    <T> List<T> nonEmptyList(String key, Function<Setting, T> reader) {
        return requireNonNullElse(optional(key, setting -> setting.nonEmptyList(reader)), List.of());
    }

    /** A nested block; an empty one if it is left out. */
    Section section(String key) {
        Section section = optional(key, Setting::section);
        return section != null ? section : block.absent(key, Map.of()).section();
    }

    /** The one of these settings that is there. Several are an error, and give the first. */
    @Nullable
    String oneOf(String... keys) {
        List<String> present = Stream.of(keys).filter(this::has).toList();
        if (present.size() > 1) {
            at(present.get(1)).error("cannot stand beside " + present.get(0) + "; keep one of them");
        }
        return present.isEmpty() ? null : present.get(0);
    }

    /** An error if the setting is there, in place of "unknown setting". */
    void refuse(String key, String why) {
        Setting setting = block.child(key);
        if (setting != null && excused.add(key)) {
            setting.error(why);
        }
    }

    /** The key is no setting, but no mistake either. */
    void excuse(String key) {
        excused.add(key);
    }

    boolean knows(String key) {
        return defaults.containsKey(key);
    }

    void refuseUnknown() {
        for (String key : block.keys()) {
            if (!knows(key) && !excused.contains(key)) {
                String all = "the settings here are " + String.join(", ", new TreeSet<>(defaults.keySet()));
                String advice =
                        FOREIGN.containsKey(key) ? FOREIGN.get(key) : reading().suggest(key, defaults.keySet(), all);
                at(key).error("unknown setting; " + advice);
            }
        }
    }

    void describe(Map<String, String> settings) {
        defaults.forEach((key, fallback) ->
                settings.merge(Setting.join(block.kind(), key), fallback, (one, other) -> one.isEmpty() ? other : one));
    }
}
