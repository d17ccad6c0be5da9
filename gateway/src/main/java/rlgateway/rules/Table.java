package rlgateway.rules;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A value that may depend on the request. Where a rule can be {@code off}, the value is an empty {@code Optional}. */
public record Table<T>(Template by, @Nullable Lookup<T> cases, T fallback) {
    public static <T> Table<T> constant(T value) {
        return new Table<>(Template.constant(""), null, value);
    }

    public T valueFor(Request request) {
        T value = cases == null ? null : cases.find(by.render(request));
        return value == null ? fallback : value;
    }

    /** Whether there are cases, and none of them fits. */
    public boolean fallsBackFor(Request request) {
        return cases != null && cases.find(by.render(request)) == null;
    }

    /** Every value that a request can get. */
    public Stream<T> values() {
        return Stream.concat(cases == null ? Stream.empty() : cases.values().stream(), Stream.of(fallback));
    }
}
