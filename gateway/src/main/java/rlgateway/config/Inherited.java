package rlgateway.config;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** A setting that a location may give, and otherwise takes from {@code defaults}, where it is read once. */
final class Inherited<T> {
    private final String key;
    private final Function<Section, T> reader;
    private final T fromDefaults;

    Inherited(Section defaults, String key, Function<Section, T> reader) {
        this.key = key;
        this.reader = reader;
        this.fromDefaults = reader.apply(defaults);
    }

    static <T> Inherited<T> value(Section defaults, String key, Function<Setting, T> reader, String fallback) {
        return new Inherited<>(defaults, key, section -> section.get(key, reader, fallback));
    }

    static <T> Inherited<Optional<T>> optional(Section defaults, String key, Function<Setting, T> reader) {
        return new Inherited<>(defaults, key, section -> Optional.ofNullable(section.optional(key, reader)));
    }

    static <T> Inherited<List<T>> list(Section defaults, String key, Function<Setting, List<T>> reader) {
        return new Inherited<>(defaults, key, section -> requireNonNullElse(section.optional(key, reader), List.of()));
    }

    T of(Section location) {
        return location.has(key) ? reader.apply(location) : fromDefaults;
    }
}
