package rlgateway.rules;

import com.google.re2j.Pattern;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An exact case wins, then the first regex that is found in the text. */
public record Cases<T>(Map<String, T> exact, List<Map.Entry<Pattern, T>> regexes) implements Lookup<T> {
    @Override
    public @Nullable T find(String text) {
        T value = exact.get(text);
        if (value != null) {
            return value;
        }
        for (Map.Entry<Pattern, T> regex : regexes) {
            if (regex.getKey().matcher(text).find()) {
                return regex.getValue();
            }
        }
        return null;
    }

    @Override
    public Collection<T> values() {
        return Stream.concat(exact.values().stream(), regexes.stream().map(Map.Entry::getValue))
                .toList();
    }
}
